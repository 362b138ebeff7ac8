"""Compiling with numba, with a cache that never serves outdated machine code.

numba's own cache watches only the file that defines a function, though the machine code also holds
the functions and constants that this file imports.
"""

import fcntl
import hashlib
import pickle
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps
from numba.extending import register_jitable

from lapweave._utils.clock import work_seconds
from lapweave._utils.files import digest_file, replacing
from lapweave._utils.sources import with_imports

F = TypeVar("F", bound=Callable[..., Any])


_caches: list["_CacheFiles"] = []


def compiled(**options: Any) -> Callable[[F], F]:
    """`numba.njit` with these options, cached wherever numba finds a folder that it can write."""

    def decorate(function: F) -> F:
        dispatcher = numba.njit(**options)(function)
        with suppress(RuntimeError):  # there is no such folder, so each process compiles anew
            dispatcher._cache = FunctionCache(function)
            dispatcher._cache._cache_file = _CacheFiles(dispatcher)
            _caches.append(dispatcher._cache._cache_file)
        return cast(F, dispatcher)

    return decorate


def inlined(function: F) -> F:
    """A helper that only compiled code calls. LLVM inlines it, and its caller's cache holds it."""
    return cast(F, register_jitable(forceinline=True, error_model="numpy")(function))


def load_cached() -> None:
    """Load the cached machine code of every function imported so far, and compile nothing."""
    for files in _caches:
        files.load_all()


class _CacheFiles:
    """Replaces numba's index with a file per signature, named by a hash of the code it holds."""

    def __init__(self, dispatcher: Any) -> None:
        function = dispatcher.py_func
        self._dispatcher = dispatcher
        self._folder = Path(dispatcher._cache.cache_path)
        self._name = f"{function.__module__}.{function.__name__}"
        self._prefix = f"{self._name}-{_sources_digest(Path(function.__code__.co_filename))}"
        self._seen: set[Path] = set()
        self._compiling = ExitStack()

    def load(self, key: Any) -> Any:
        path = self._path(key)
        with suppress(OSError):
            if not path.exists():  # one job compiles it, and the others wait for its file
                lock = (self._folder / f"{self._name}.lock").open("a")
                fcntl.lockf(self._compiling.enter_context(lock), fcntl.LOCK_EX)
        if (entry := _entry(path)) is None:
            return None
        self._compiling.close()
        return entry[1]

    def save(self, key: Any, machine_code: Any) -> None:
        with self._compiling, suppress(OSError):
            with replacing(self._path(key)) as scratch:
                scratch.write_bytes(dumps((key, machine_code)))
            for path in self._folder.glob(f"{self._name}-*.nbc"):
                if not path.name.startswith(self._prefix):
                    path.unlink()

    def load_all(self) -> None:
        for path in set(self._folder.glob(f"{self._prefix}-*.nbc")) - self._seen:
            self._seen.add(path)
            if entry := _entry(path):
                signature, processor, _ = entry[0]
                if processor == self._dispatcher.targetctx.codegen().magic_tuple():
                    self._dispatcher.compile(signature)

    def _path(self, key: Any) -> Path:
        # numba's key holds the signature, the processor and the function's bytecode.
        return self._folder / f"{self._prefix}-{_digest(key)}.nbc"


def _entry(path: Path) -> tuple[Any, Any] | None:
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        return pickle.loads(path.read_bytes())
    return None


@cache
def _sources_digest(file: Path) -> str:
    sources = with_imports([file.resolve()])
    return _digest([sys.version, numba.__version__, *map(digest_file, sources)])


def _digest(value: Any) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


class _PauseTimer(event.Listener):
    """Keeps the time that numba spends compiling or loading code out of a method's seconds."""

    def on_start(self, _: Any) -> None:
        work_seconds.pause()

    def on_end(self, _: Any) -> None:
        work_seconds.resume()


event.register("numba:compiler_lock", _PauseTimer())

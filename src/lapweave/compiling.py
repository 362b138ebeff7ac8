"""Compiling with numba, under a cache that cannot serve old machine code.

numba's own cache watches only the file that defines a function, though the machine code also holds
the functions and constants that this file imports.
"""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

from lapweave.clock import work_seconds
from lapweave.files import digest_file, replacing
from lapweave.sources import with_imports

F = TypeVar("F", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[F], F]:
    """`numba.njit` with these options, cached wherever numba finds a folder that it can write."""

    def decorate(function: F) -> F:
        dispatcher = numba.njit(**options)(function)
        with suppress(RuntimeError):  # there is no such folder, so each process compiles anew
            entries = FunctionCache(function)
            entries._cache_file = _CacheFiles(Path(entries.cache_path), function)
            dispatcher._cache = entries
        return cast(F, dispatcher)

    return decorate


class _CacheFiles:
    """A file per signature, named by all that its code depends on, so that jobs cannot race."""

    def __init__(self, folder: Path, function: Callable[..., Any]) -> None:
        self._folder = folder
        self._name = f"{function.__module__}.{function.__name__}"
        self._sources = _source_digests(Path(function.__code__.co_filename).resolve())

    def load(self, key: Any) -> Any:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            return pickle.loads(self._path(key).read_bytes())

    def save(self, key: Any, machine_code: Any) -> None:
        with suppress(OSError), replacing(self._path(key)) as scratch:
            scratch.write_bytes(dumps(machine_code))

    def _path(self, key: Any) -> Path:
        signature, processor, bytecode = key
        described = repr((signature, processor, bytecode, self._sources, numba.__version__))
        return (
            self._folder / f"{self._name}-{hashlib.sha256(described.encode()).hexdigest()[:24]}.nbc"
        )


@cache
def _source_digests(file: Path) -> list[str]:
    return [digest_file(source) for source in with_imports([file])]


class _OffTheClock(event.Listener):
    """numba holds this lock while it compiles or loads code, which is no method's cost."""

    def on_start(self, _: Any) -> None:
        work_seconds.pause()

    def on_end(self, _: Any) -> None:
        work_seconds.resume()


event.register("numba:compiler_lock", _OffTheClock())

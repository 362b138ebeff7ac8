"""Finding the files that users' code reads: its modules, wherever they lie, and its data.

Python reports every `open` to audit hooks, so this needs no guess about how a plugin finds them.
"""

import inspect
import os
import site
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from threading import get_ident
from typing import Any, Self

from lapweave._utils.locations import PACKAGE
from lapweave.core.namespaces import Registered
from lapweave.core.options import Options
from lapweave.data.catalog.entries import CATALOG
from lapweave.pipeline.store.digests import digest_listing, digest_meaning

EVENTS = ("open", "os.listdir", "os.scandir")
SYSTEM = ("/dev", "/etc", "/proc", "/sys", "/usr")


class ReadFiles:
    """Within its `with` blocks, records each user's file or folder as it is first read."""

    def __init__(self) -> None:
        self.digests: dict[str, str] = {}  # by path from the working folder
        self.listings: dict[str, str] = {}  # the same, for folders
        self._written: set[str] = set()
        self._listening = self._is_hooked = False
        self._digesting: set[int] = set()  # threads; a plugin's others may read meanwhile
        others = [sys.prefix, sys.base_prefix, *site.getsitepackages(), site.getusersitepackages()]
        others += [*SYSTEM, str(PACKAGE), os.path.expanduser("~/.cache")]  # noqa: PTH111
        folders = [Path(folder).resolve() for folder in others]
        # A project may itself lie in one of those, as under /usr/src.
        self._not_users = [folder for folder in folders if not Path.cwd().is_relative_to(folder)]
        self._not_users += [Path(os.__file__).resolve().parent, CATALOG]

    def __enter__(self) -> Self:
        if not self._is_hooked:
            sys.addaudithook(self._heard)
        self._listening = self._is_hooked = True
        return self

    def __exit__(self, *_: object) -> None:
        self._listening = False  # an audit hook cannot be removed
        for path in self._written:  # such as a log or a cache, which is no input
            self.digests.pop(path, None)
            self.listings.pop(str(Path(path).parent), None)

    def add_named_files(self, plugin: Registered, options: Options) -> None:
        """Record the files that a function names, since h5py, for one, opens them unheard."""
        function = inspect.unwrap(plugin.function)
        outer = inspect.getclosurevars(function)
        defaults = {name: option.default for name, option in plugin.options.items()}
        named = outer.globals, outer.nonlocals, defaults | options
        values = [*function.__code__.co_consts, *(v for each in named for v in each.values())]
        for name in _paths_among(values):
            for file in (Path(name).absolute(), Path(plugin.source).parent / name):
                path = os.path.relpath(file)
                if os.path.isfile(file) and self._is_users(file.resolve()):  # noqa: PTH113
                    if path not in self._written and path not in self.digests:
                        self.digests[path] = digest_meaning(file)
                    break

    def add(self, forked: Self) -> None:
        """Take in what the copy of this object in a forked process has recorded."""
        self.digests = forked.digests | self.digests
        self.listings = forked.listings | self.listings
        self._written |= forked._written

    def _heard(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self._listening or event not in EVENTS or isinstance(arguments[0], int):
            return
        if get_ident() in self._digesting:
            return
        file = Path(os.fsdecode(arguments[0] or ".")).absolute()
        if not self._is_users(file.resolve()):
            return
        path = os.path.relpath(file)
        if event != "open":
            # Importing lists every folder on the search path, but opens the module that it finds.
            is_import = "importlib" in sys._getframe(1).f_code.co_filename
            if not is_import and path not in self.listings:
                self.listings[path] = self._unheard(digest_listing, file)
        elif arguments[2] & (os.O_WRONLY | os.O_RDWR):
            self._written.add(path)
        elif file.parent.name == "__pycache__":
            # Python trusts cached bytecode by its source's size and time in seconds. Without the
            # cache it reads the source, which is then recorded.
            if file.suffix == ".pyc":
                raise FileNotFoundError(path)
        elif path not in self.digests and (file.is_file() or not file.exists()):
            self.digests[path] = self._unheard(digest_meaning, file)

    def _unheard(self, digest: Callable[[Path], str], path: Path) -> str:
        """Taking a digest reads files too."""
        self._digesting.add(get_ident())
        try:
            return digest(path)
        finally:
            self._digesting.remove(get_ident())

    def _is_users(self, file: Path) -> bool:
        is_ours = ".snakemake" in file.parts or "/results/store/" in file.as_posix()
        is_library = "site-packages" in file.parts or "-info" in file.parent.suffix
        return not (is_ours or is_library or any(map(file.is_relative_to, self._not_users)))


def _paths_among(values: Iterable[Any]) -> Iterator[str | Path]:
    for value in values:
        if isinstance(value, list | tuple | dict):
            yield from _paths_among(value.values() if isinstance(value, dict) else value)
        elif value and isinstance(value, str | Path):
            yield value

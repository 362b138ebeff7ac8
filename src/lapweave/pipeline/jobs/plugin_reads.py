"""Finding the files that users' code reads: its modules, wherever they lie, and its data.

Python reports every `open` to audit hooks, so this needs no guess about how a plugin finds them.
"""

import os
import site
import sys
from pathlib import Path
from typing import Any, Self

from lapweave._utils.locations import PACKAGE
from lapweave.pipeline.store.digests import digest_meaning

SYSTEM = ("/dev", "/etc", "/proc", "/sys", "/usr")


class ReadFiles:
    """Within a `with` block, records each user's file as it is first opened for reading."""

    def __init__(self) -> None:
        self.digests: dict[str, str] = {}  # by path from the working folder
        self._written: set[str] = set()
        self._listening = True
        others = [sys.prefix, sys.base_prefix, *site.getsitepackages(), site.getusersitepackages()]
        others += [*SYSTEM, str(PACKAGE), os.path.expanduser("~/.cache")]  # noqa: PTH111
        folders = [Path(folder).resolve() for folder in others]
        # A project may itself lie in one of those, as under /usr/src.
        self._not_users = [folder for folder in folders if not Path.cwd().is_relative_to(folder)]
        self._not_users += [Path(os.__file__).resolve().parent]

    def __enter__(self) -> Self:
        sys.addaudithook(self._heard)
        return self

    def __exit__(self, *_: object) -> None:
        self._listening = False  # an audit hook cannot be removed
        for path in self._written:  # such as a log or a cache, which is no input
            self.digests.pop(path, None)

    def add(self, forked: Self) -> None:
        """Take in what the copy of this object in a forked process has recorded."""
        self.digests = forked.digests | self.digests
        self._written |= forked._written

    def _heard(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or not self._listening or isinstance(arguments[0], int):
            return
        file = Path(os.fsdecode(arguments[0])).absolute()
        if not self._is_users(file.resolve()):
            return
        path = os.path.relpath(file)
        if arguments[2] & (os.O_WRONLY | os.O_RDWR):
            self._written.add(path)
        elif file.parent.name == "__pycache__":
            # Python trusts cached bytecode by its source's size and time in seconds. Without the
            # cache it reads the source, which is then recorded.
            if file.suffix == ".pyc":
                raise FileNotFoundError(path)
        elif path not in self.digests and (file.is_file() or not file.exists()):
            self.digests[path] = ""  # first, since taking the digest opens the file too
            self.digests[path] = digest_meaning(file)

    def _is_users(self, file: Path) -> bool:
        is_ours = ".snakemake" in file.parts or "/results/store/" in file.as_posix()
        is_library = "site-packages" in file.parts or "-info" in file.parent.suffix
        return not (is_ours or is_library or any(map(file.is_relative_to, self._not_users)))

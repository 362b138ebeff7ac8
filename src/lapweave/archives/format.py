"""An archive: a zip file or a folder.

archive.json          the format, the code's version, and a checksum of every other file
<experiment>/...      the files of results/<experiment>/, and splits/<dataset>.npz
.project/...          plugins, and with --with-data the datasets, as the working folder had them
"""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lapweave.errors import InputError
from lapweave.files import digest_file

FORMAT = 1
INDEX = "archive.json"
PROJECT = ".project"
MAX_UNPACKED_BYTES = 20 * 10**9


@contextmanager
def opened(path: Path) -> Iterator[Path]:
    """The archive as a folder."""
    if path.is_dir():
        yield path
        return
    with TemporaryDirectory(prefix="lapweave-archive-") as scratch:
        try:
            with zipfile.ZipFile(path) as packed:
                if sum(entry.file_size for entry in packed.infolist()) > MAX_UNPACKED_BYTES:
                    raise InputError(
                        f"{path} unpacks to over 20 GB; unpack it, and give the folder"
                    )
                for name in packed.namelist():
                    inside(Path(scratch), name)
                packed.extractall(scratch)
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise InputError(f"{path} is not a whole archive: {error}") from None
        yield Path(scratch)


def inside(folder: Path, name: str) -> Path:
    if folder.resolve() not in (folder / name).resolve().parents:
        raise InputError(f"the archive names {name!r}, which lies outside it")
    return folder / name


def read_index(folder: Path) -> dict[str, Any]:
    try:
        index = json.loads((folder / INDEX).read_bytes())
    except (OSError, ValueError):
        raise InputError(f"this is not a lapweave archive: it has no readable {INDEX}") from None
    if index["format"] > FORMAT:
        raise InputError(f"the archive has format {index['format']}; upgrade lapweave to read it")
    return index


def altered_files(folder: Path, index: dict[str, Any]) -> list[str]:
    paths = {name: inside(folder, name) for name in index["files"]}
    return [
        n
        for n, path in paths.items()
        if not path.is_file() or digest_file(path) != index["files"][n]
    ]


def packed_place(path: str) -> str:
    """Where a user's file lies in an archive: a path that cannot lead out of it."""
    parts = [{"..": "_up", "/": "_root"}.get(part, part) for part in Path(path).parts]
    return "/".join(parts) or "."

"""Reading an archive, which is a zip file or a folder with this layout:

archive.json          the index: the format, lapweave's version, and a checksum of every other file
<experiment>/...      the files of results/<experiment>/, and splits/<dataset>.npz
.project/...          plugins and, with --with-data, datasets, at their paths in the working folder
"""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from pydantic import Field, ValidationError

from lapweave._utils.errors import InputError, cause_of
from lapweave._utils.files import digest_file
from lapweave.report.manifest import Manifest, VersionedFile
from lapweave.report.results import Results

INDEX = "archive.json"
PROJECT = ".project"
MAX_UNPACKED_BYTES = 20 * 10**9
IGNORED = {".DS_Store", ".git", "__pycache__"}  # other programs leave these in any folder


class Index(VersionedFile, strict=True):
    FORMAT = 1
    version: str | None = None
    packed_at_commit: str | None = None
    experiments: Annotated[list[str], Field(min_length=1)]
    files: dict[str, str]  # checksums, by path


@contextmanager
def opened(path: Path) -> Iterator[Path]:
    """The archive as a folder. A zip file is unpacked into a temporary one."""
    if path.is_dir():
        yield path
        return
    with TemporaryDirectory(prefix="lapweave-archive-") as scratch:
        try:
            with zipfile.ZipFile(path) as packed:
                if sum(entry.file_size for entry in packed.infolist()) > MAX_UNPACKED_BYTES:
                    raise InputError(f"{path} holds over 20 GB; unpack it, and give the folder")
                for name in packed.namelist():
                    path_inside(Path(scratch), name)
                packed.extractall(scratch)
        # zipfile raises RuntimeError for a password or an unknown compression.
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError(f"{path} cannot be unpacked: {error}") from None
        yield Path(scratch)


def path_inside(folder: Path, name: str) -> Path:
    """`folder / name`, unless that leads out of the folder."""
    if folder.resolve() not in (folder / name).resolve().parents:
        raise InputError(f"the archive names {name!r}, which lies outside it")
    return folder / name


@contextmanager
def reporting_damage(what: str) -> Iterator[None]:
    """Turn any error that a malformed file causes in the block into a message."""
    try:
        yield
    except InputError:
        raise
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{what} is damaged ({place}: {first['msg']})") from error
    except Exception as error:
        raise InputError(f"{what} is damaged ({cause_of(error)})") from error


def read_index(folder: Path) -> Index:
    if not (folder / INDEX).is_file():
        raise InputError(f"this is not a lapweave archive: it has no {INDEX}")
    with reporting_damage(INDEX):
        index = Index.read(folder / INDEX)
        for name in (*index.experiments, *index.files):
            path_inside(folder, name)
    return index


def read_experiment(folder: Path) -> Results:
    with reporting_damage(f"{folder.name}/manifest.json"):
        name = Manifest.read(folder / "manifest.json").experiment
        if name != folder.name:
            raise ValueError(f"it belongs to the experiment {name!r}")
    with reporting_damage(f"a table of {folder.name}"):
        return Results.read(folder)


def file_names(folder: Path) -> list[str]:
    files = filter(Path.is_file, sorted(folder.rglob("*")))
    return [file.relative_to(folder).as_posix() for file in files]


def index_problems(folder: Path, index: Index) -> Iterator[str]:
    """A sentence for each file that was altered, deleted or added after packing."""
    for name, checksum in index.files.items():
        if not (folder / name).is_file() or digest_file(folder / name) != checksum:
            yield f"{name} was altered after it was archived"
    for name in file_names(folder):
        parts = name.split("/")
        is_listed = name in index.files and parts[0] in (PROJECT, *index.experiments)
        if not is_listed and name != INDEX and IGNORED.isdisjoint(parts):
            yield f"{name} is not in the archive's index"


def packed_path(path: str) -> str:
    """Where a user's file goes in an archive, with `..` and `/` renamed so that it stays inside."""
    parts = [{"..": "_up", "/": "_root"}.get(part, part) for part in Path(path).parts]
    return "/".join(parts) or "."

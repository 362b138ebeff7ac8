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
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from lapweave._utils.errors import InputError, cause_of
from lapweave._utils.files import digest_file
from lapweave.report.results import Results

FORMAT = 1
INDEX = "archive.json"
PROJECT = ".project"
MAX_UNPACKED_BYTES = 20 * 10**9
LITTER = {".DS_Store", ".git", "__pycache__"}  # what other programs leave in any folder


class Index(BaseModel):
    format: int
    experiments: Annotated[list[str], Field(min_length=1)]
    files: dict[str, str]


class Data(BaseModel):
    base: str | None
    fingerprint: str
    splits: list[str]


class Provenance(BaseModel):
    """The part of a manifest that is compared with a new run's."""

    version: str
    datasets: dict[str, Data]
    code: dict[str, str]
    data_files: dict[str, str]
    plugin_files: dict[str, str]
    packages: dict[str, Any]
    hardware: dict[str, Any]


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
        # zipfile raises RuntimeError for a password or an unknown compression.
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError(f"{path} is not a whole archive: {error}") from None
        yield Path(scratch)


def inside(folder: Path, name: str) -> Path:
    if folder.resolve() not in (folder / name).resolve().parents:
        raise InputError(f"the archive names {name!r}, which lies outside it")
    return folder / name


@contextmanager
def reading(what: str) -> Iterator[None]:
    """Turn whatever a malformed file makes the block raise into a message."""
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


def read_index(folder: Path) -> dict[str, Any]:
    if not (folder / INDEX).is_file():
        raise InputError(f"this is not a lapweave archive: it has no {INDEX}")
    with reading(INDEX):
        index = json.loads((folder / INDEX).read_bytes())
        if index["format"] > FORMAT:
            raise InputError(
                f"the archive has format {index['format']}; upgrade lapweave to read it"
            )
        Index.model_validate(index, strict=True)
        for name in (*index["experiments"], *index["files"]):
            inside(folder, name)
    return index


def read_experiment(folder: Path) -> Results:
    with reading(f"{folder.name}/manifest.json"):
        manifest = json.loads((folder / "manifest.json").read_bytes())
        Provenance.model_validate(manifest)
        if manifest["experiment"] != folder.name:
            raise ValueError(f"it is of the experiment {manifest['experiment']!r}")
    with reading(f"a table of {folder.name}"):
        return Results.read(folder)


def altered_files(folder: Path, index: dict[str, Any]) -> list[str]:
    paths = {name: inside(folder, name) for name in index["files"]}
    return [
        n
        for n, path in paths.items()
        if not path.is_file() or digest_file(path) != index["files"][n]
    ]


def unlisted_files(folder: Path, index: dict[str, Any]) -> list[str]:
    """The files without a checksum, or outside the experiments that the index names."""
    homes = {PROJECT, *index["experiments"]}
    listed = {INDEX, *(name for name in index["files"] if name.partition("/")[0] in homes)}
    present = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return sorted({file.as_posix() for file in present if LITTER.isdisjoint(file.parts)} - listed)


def packed_place(path: str) -> str:
    """Where a user's file lies in an archive: a path that cannot lead out of it."""
    parts = [{"..": "_up", "/": "_root"}.get(part, part) for part in Path(path).parts]
    return "/".join(parts) or "."

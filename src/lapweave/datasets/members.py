"""The files of a folder or an archive, read in place: nothing is ever unpacked."""

import os
import re
import tarfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from lapweave.errors import InputError

MAX_MEMBER_BYTES = 2**31
TAR_ENDINGS = (".tar", ".tar.gz", ".tgz")
ARCHIVE_ENDINGS = (".zip", *TAR_ENDINGS)


@dataclass(frozen=True)
class Member:
    path: PurePosixPath
    read: Callable[[], bytes]


def members(root: Path) -> list[Member]:
    """List the visible files under `root` at any depth, archives included, in natural order."""
    found = [
        member
        for path in files_under(root)
        for member in _opened(path, PurePosixPath(_relative(path, root)))
        if _visible(member.path)
    ]
    return sorted(found, key=lambda member: natural_order(str(member.path)))


def files_under(root: Path) -> list[Path]:
    if not root.is_dir():
        return [root] if root.exists() else []
    walk = os.walk(root, followlinks=True)
    paths = (Path(folder, name) for folder, _, names in walk for name in names)
    return sorted(path for path in paths if _visible(path.relative_to(root)))


def natural_order(text: str) -> list[str | int]:
    """A sort key that puts 2 before 10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", text))]


def _relative(path: Path, root: Path) -> str:
    return path.name if path == root else path.relative_to(root).as_posix()


def _visible(path: Path | PurePosixPath) -> bool:
    return not any(part.startswith(".") or part == "__MACOSX" for part in path.parts)


def _opened(path: Path, name: PurePosixPath) -> list[Member]:
    try:
        if path.suffix.lower() == ".zip":
            zipped = zipfile.ZipFile(path)
            files = [entry for entry in zipped.infolist() if not entry.is_dir()]
            packed = [(e.filename, e.file_size, partial(zipped.read, e)) for e in files]
        elif path.name.lower().endswith(TAR_ENDINGS):
            tar = tarfile.open(path)  # noqa: SIM115 (open for as long as its members are)
            packed = [(e.name, e.size, partial(_read_tar, tar, e)) for e in tar if e.isfile()]
        else:
            return [Member(name, path.read_bytes)]
    except (zipfile.BadZipFile, tarfile.TarError, EOFError) as error:
        raise InputError(f"{path} is not a whole archive ({error}); replace it") from error
    for inner, size, _ in packed:
        if size > MAX_MEMBER_BYTES:
            raise InputError(f"{inner} in {path} is over the limit of 2 GiB for a packed file")
    return [Member(name.parent / inner, read) for inner, _, read in packed]


def _read_tar(tar: tarfile.TarFile, entry: tarfile.TarInfo) -> bytes:
    stream = tar.extractfile(entry)
    assert stream is not None
    return stream.read()


def only_member(root: Path, ending: str) -> Member:
    for member in members(root):
        if member.path.name.endswith(ending):
            return member
    raise InputError(f"{root} holds no file whose name ends in {ending}")

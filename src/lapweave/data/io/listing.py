"""The files of a folder, with those of the archives in it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from lapweave._utils.errors import InputError
from lapweave.data.io.compressed import packed_files
from lapweave.data.io.damage import reading

ARCHIVE_ENDINGS = (".zip", ".tar", ".tar.gz", ".tgz")
SYSTEM_FOLDERS = ("__MACOSX", "lost+found")


@dataclass(frozen=True)
class Member:
    path: PurePosixPath
    read: Callable[[], bytes]
    source: Path  # the file on disk that it is, or is packed in


def members(root: Path) -> list[Member]:
    """List the visible files under `root` at any depth, archives included, in natural order."""
    found = [
        member
        for path in files_under(root)
        for member in _opened(path, PurePosixPath(_relative(path, root)))
        if all(map(_visible, member.path.parts))
    ]
    return sorted(found, key=lambda member: natural_order(str(member.path)))


def files_under(root: Path) -> list[Path]:
    """The visible regular files at or under `root`, through links but never around a cycle."""
    with reading(root):
        found = dict(_walk(root, ()))
    if root in found:
        return [root]
    top = root.resolve()
    direct = {real: path for path, real in found.items() if real == top / path.relative_to(root)}
    # A link to a file that is listed anyway adds nothing, unless its folder names another class.
    return sorted(
        path
        for path, real in found.items()
        if direct.get(real, path) == path or real.parent.name != path.parent.name
    )


def _walk(path: Path, above: tuple[Path, ...]) -> Iterator[tuple[Path, Path]]:
    """Each file with its real path. `above` has the real paths of the folders that led here."""
    is_link = path.is_symlink()
    if is_link and not path.exists():
        # It may stand for a whole class, on a disk that is not mounted.
        raise InputError(f"{path} is a broken link to {path.readlink()}; repair or move the link")
    real = above[-1] / path.name if above and not is_link else path.resolve()
    if path.is_file():  # pipes and devices are not, and reading one may never end
        yield path, real
    elif path.is_dir() and not any(folder.is_relative_to(real) for folder in above):
        for child in path.iterdir():
            if _visible(child.name):
                yield from _walk(child, (*above, real))


def natural_order(text: str) -> list[str | int]:
    """A sort key that puts 2 before 10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", text))]


def _relative(path: Path, root: Path) -> str:
    return path.name if path == root else path.relative_to(root).as_posix()


def _visible(name: str) -> bool:
    return not name.startswith(".") and name not in SYSTEM_FOLDERS


def _opened(path: Path, name: PurePosixPath) -> list[Member]:
    if not path.name.lower().endswith(ARCHIVE_ENDINGS):
        return [Member(_as_text(name), partial(_read, path.read_bytes, str(path)), path)]
    return [
        Member(_as_text(name.parent / inner), partial(_read, read, f"{inner} in {path}"), path)
        for inner, read in packed_files(path)
    ]


def _as_text(name: PurePosixPath) -> PurePosixPath:
    r"""Bytes that are not UTF-8 are spelled out, as in caf\xe9, so the name can be written."""
    return PurePosixPath(
        str(name).encode(errors="surrogateescape").decode(errors="backslashreplace")
    )


def _read(read: Callable[[], bytes], what: str) -> bytes:
    with reading(what):
        return read()


def only_member(root: Path, ending: str) -> Member:
    for member in members(root):
        if member.path.name.endswith(ending):
            return member
    raise InputError(f"{root} holds no file whose name ends in {ending}")

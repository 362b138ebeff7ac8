"""Listing the files in a folder, including those inside zip and tar files."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from lapweave._utils.errors import InputError
from lapweave._utils.text import legible, natural_order
from lapweave.data.io.compressed import packed_files
from lapweave.data.io.damage import reading

ARCHIVE_ENDINGS = (".zip", ".tar", ".tar.gz", ".tgz")
SYSTEM_FOLDERS = ("__MACOSX", "lost+found")


@dataclass(frozen=True)
class DataFile:
    """A file on disk, or inside a zip or tar file."""

    path: PurePosixPath  # relative to the folder that was listed
    read: Callable[[], bytes]
    source: Path  # the file itself on disk, or the zip or tar file that holds it
    packed_size: int = 0  # the bytes that a packed file will unpack to


def list_files(root: Path) -> list[DataFile]:
    """List the visible files under `root` at any depth, packed ones too, in natural order."""
    found = [
        file
        for path in files_under(root)
        for file in _opened(path, Path(path.name) if path == root else path.relative_to(root))
        if all(map(_visible, file.path.parts))
    ]
    return sorted(found, key=lambda file: natural_order(str(file.path)))


def files_under(root: Path) -> list[Path]:
    """The visible regular files at or under `root`, following symbolic links but not cycles."""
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


def _visible(name: str) -> bool:
    return not name.startswith(".") and name not in SYSTEM_FOLDERS


def _opened(path: Path, name: Path) -> list[DataFile]:
    """The file itself under `name`, or the files that are packed in it."""
    if not path.name.lower().endswith(ARCHIVE_ENDINGS):
        return [DataFile(PurePosixPath(legible(name)), reading(path)(path.read_bytes), path)]
    folder = PurePosixPath(legible(name.parent))
    return [
        DataFile(folder / legible(inner), read, path, size)
        for inner, size, read in packed_files(path)
    ]


def file_ending_in(root: Path, ending: str) -> DataFile:
    for file in list_files(root):
        if file.path.name.endswith(ending):
            return file
    raise InputError(f"{root} holds no file whose name ends in {ending}")

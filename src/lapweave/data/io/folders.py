"""A user's folder of images or meshes, labeled by subfolder or by a table."""

from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import Literal

from lapweave._utils.errors import InputError, unknown
from lapweave.core.labels import parse_labels
from lapweave.data.dataset import Items
from lapweave.data.io.columns import labels_by_name, open_labeled
from lapweave.data.io.listing import DataFile, list_files
from lapweave.data.spec import DatasetSpec

Kind = Literal["images", "meshes"]
SUFFIXES: dict[Kind, tuple[str, ...]] = {
    "images": (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".pgm", ".ppm"),
    "meshes": (".off", ".obj", ".stl", ".ply"),
}
UNLABELED_FOLDERS = ("unlabeled", "unlabelled")


def files_of(kind: Kind, folder: Path) -> list[DataFile]:
    return [file for file in list_files(folder) if file.path.suffix.lower() in SUFFIXES[kind]]


def file_items(kind: Kind, folder: Path, spec: DatasetSpec) -> Items:
    if not (files := files_of(kind, folder)):
        raise InputError(f"{folder} holds no {kind} ({', '.join(SUFFIXES[kind])})")
    _require_distinct(files)
    paths = [file.path for file in files]
    labels = (
        _from_table(paths, Path(spec.labels), spec) if spec.labels else _from_folders(paths, spec)
    )
    return Items(kind, files, labels, list(map(str, paths)))


def _require_distinct(files: list[DataFile]) -> None:
    """Refuse two links to one file: they could have two classes, or one could leak its label."""
    first: dict[Path, Path] = {}
    for source in dict.fromkeys(file.source for file in files):
        if (other := first.setdefault(source.resolve(), source)) != source:
            raise InputError(f"{other} and {source} are one file; move the link that repeats it")


def _from_folders(paths: list[PurePosixPath], spec: DatasetSpec) -> list[str | None]:
    top = min((path.parent for path in paths), key=lambda folder: len(folder.parts))
    nested = any(top in path.parent.parents for path in paths)
    # Loose files beside the classes' folders have no label.
    names = ("" if nested and path.parent == top else path.parent.name for path in paths)
    cells = ["" if name.lower() in UNLABELED_FOLDERS else name for name in names]
    return parse_labels(cells, spec.minus_one)


def _from_table(paths: list[PurePosixPath], source: Path, spec: DatasetSpec) -> list[str | None]:
    table, label = open_labeled(source, spec)
    known = defaultdict(list)  # the files that each name could refer to
    for path in paths:
        for name in {str(path), str(path.with_suffix("")), path.name, path.stem}:
            known[name].append(str(path))

    def file_named(name: str) -> str:
        # The table may give more of the path than the folder does.
        parts = name.replace("\\", "/").split("/")
        endings = [name, *("/".join(parts[i:]) for i in range(len(parts)))]
        if not (files := next(filter(None, map(known.get, endings)), None)):
            raise InputError(f"{source}: {unknown('file', name, map(str, paths))}")
        if len(files) > 1:
            raise InputError(f"{source}: {len(files)} files are named {name!r}; add the subfolder")
        return files[0]

    others = [cells for i, cells in enumerate(table.cells.T.tolist()) if i != table.index(label)]
    if not (columns := others if spec.id is None else [table.text(spec.id)]):
        raise InputError(f"{source} needs a column of file names")
    names = max(columns, key=lambda cells: sum(PurePosixPath(c).name in known for c in cells))
    labels = labels_by_name(table, list(map(file_named, names)), label, spec)
    return [labels.get(str(path)) for path in paths]

"""A user's folder of images or meshes, labeled by subfolder or by a table."""

from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from lapweave._utils.errors import InputError, unknown
from lapweave.data.dataset import Items
from lapweave.data.io.columns import open_labeled
from lapweave.data.io.listing import Member, members
from lapweave.data.io.parsing import label_names
from lapweave.data.io.tables import Table

Kind = Literal["images", "meshes"]
SUFFIXES: dict[Kind, tuple[str, ...]] = {
    "images": (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".pgm", ".ppm"),
    "meshes": (".off", ".obj", ".stl", ".ply"),
}
UNLABELED_FOLDERS = ("unlabeled", "unlabelled")


def files_of(kind: Kind, folder: Path) -> list[Member]:
    return [file for file in members(folder) if file.path.suffix.lower() in SUFFIXES[kind]]


def file_items(kind: Kind, spec: dict[str, Any]) -> Items:
    if not (files := files_of(kind, Path(spec[kind]))):
        raise InputError(f"{spec[kind]} holds no {kind} ({', '.join(SUFFIXES[kind])})")
    _require_distinct(files)
    paths = [file.path for file in files]
    labels = _from_table(paths, spec) if "labels" in spec else _from_folders(paths, spec)
    return Items(kind, files, labels, list(map(str, paths)))


def _require_distinct(files: list[Member]) -> None:
    """A file under two names could have two classes, or be scored on its own given label."""
    first: dict[Path, Path] = {}
    for source in dict.fromkeys(file.source for file in files):
        if (other := first.setdefault(source.resolve(), source)) != source:
            raise InputError(f"{other} and {source} are one file; move the link that repeats it")


def _from_folders(paths: list[PurePosixPath], spec: dict[str, Any]) -> list[str | None]:
    top = min((path.parent for path in paths), key=lambda folder: len(folder.parts))
    nested = any(top in path.parent.parents for path in paths)
    # Loose files beside the classes' folders have no label.
    names = ("" if nested and path.parent == top else path.parent.name for path in paths)
    return label_names(("" if name.lower() in UNLABELED_FOLDERS else name for name in names), spec)


def _from_table(paths: list[PurePosixPath], spec: dict[str, Any]) -> list[str | None]:
    table, label = open_labeled(spec["labels"], spec)
    known = defaultdict(list)
    for row, path in enumerate(paths):
        for name in {str(path), str(path.with_suffix("")), path.name, path.stem}:
            known[name].append(row)
    labels: list[str | None] = [None] * len(paths)
    for name, value in zip(
        _names(table, label, spec, known), label_names(table.text(label), spec), strict=True
    ):
        # The table may give more of the path than the folder does.
        parts = name.replace("\\", "/").split("/")
        endings = [name, *("/".join(parts[i:]) for i in range(len(parts)))]
        rows = next(filter(None, map(known.get, endings)), None)
        if not rows:
            raise InputError(f"{table.path}: {unknown('file', name, map(str, paths))}")
        if len(rows) > 1:
            raise InputError(
                f"{table.path}: {len(rows)} files are named {name!r}; add the subfolder"
            )
        if value is not None and labels[rows[0]] not in (None, value):
            raise InputError(f"{table.path} gives {name!r} two different labels")
        labels[rows[0]] = value or labels[rows[0]]
    return labels


def _names(
    table: Table, label: str, spec: dict[str, Any], known: dict[str, list[int]]
) -> list[str]:
    if "id" in spec:
        return table.text(spec["id"])
    others = [cells for i, cells in enumerate(table.cells.T.tolist()) if i != table.index(label)]
    if not others:
        raise InputError(f"{table.path} needs a column of file names")
    return max(others, key=lambda cells: sum(PurePosixPath(c).name in known for c in cells))

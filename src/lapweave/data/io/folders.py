"""A user's folder of images or meshes, labeled by subfolder or by a table."""

import re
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
TRAIN = re.compile(r"(.*[_ -])?train(ing)?([_ -]?(set|data|images))?", re.IGNORECASE)
TEST = re.compile(r"(.*[_ -])?(test|val|pred).*", re.IGNORECASE)
# `predict` may write its contact sheet among the images, with this in its name and its metadata.
SHEET_ENDING, SHEET_MARK = "-questions", "lapweave contact sheet"


def files_of(kind: Kind, folder: Path) -> list[DataFile]:
    files = (file for file in list_files(folder) if file.path.suffix.lower() in SUFFIXES[kind])
    return [file for file in files if not _is_contact_sheet(file)]


def _is_contact_sheet(file: DataFile) -> bool:
    return SHEET_ENDING in file.path.stem and SHEET_MARK.encode() in file.read()


def file_items(kind: Kind, folder: Path, spec: DatasetSpec) -> Items:
    if not (files := files_of(kind, folder)):
        raise InputError(f"{folder} holds no {kind} ({', '.join(SUFFIXES[kind])})")
    _require_distinct(files)
    paths = [file.path for file in files]
    ids = list(map(str, paths))
    if spec.labels:
        return Items(kind, files, _from_table(paths, Path(spec.labels), spec), ids)
    tests = _test_folders({path.parent for path in paths})
    notes = [f"{test}/ has no folders of classes, so its files have no label." for test in tests]
    return Items(kind, files, _from_folders(paths, tests, spec), ids, notes=notes)


def _require_distinct(files: list[DataFile]) -> None:
    """Refuse two links to one file: they could have two classes, or one could leak its label."""
    first: dict[Path, Path] = {}
    for source in dict.fromkeys(file.source for file in files):
        if (other := first.setdefault(source.resolve(), source)) != source:
            raise InputError(f"{other} and {source} are one file; move the link that repeats it")


def _test_folders(folders: set[PurePosixPath]) -> list[PurePosixPath]:
    """The folders like test/ or test/images/ that stand beside train/CLASS/ and are no class."""
    found = set()
    for train in {folder.parent for folder in folders if TRAIN.fullmatch(folder.parent.name)}:
        classes = {folder.name for folder in folders if folder.parent == train}
        # An archive often unpacks to train/train/.
        root = train.parent.parent if TRAIN.fullmatch(train.parent.name) else train.parent
        parts = defaultdict(list)
        for folder in folders:
            if root in folder.parents:
                parts[folder.relative_to(root).parts[0]].append(folder)
        for name, (folder, *others) in parts.items():
            if TEST.fullmatch(name) and not others and folder.name not in classes:
                found.add(folder)
    return sorted(found)


def _from_folders(
    paths: list[PurePosixPath], tests: list[PurePosixPath], spec: DatasetSpec
) -> list[str | None]:
    top = min((path.parent for path in paths), key=lambda folder: len(folder.parts))
    nested = any(top in path.parent.parents for path in paths)
    # Loose files beside the classes' folders have no label.
    # A folder that holds all the files, as in many a zip file, is no class to start from.
    is_only = spec.may_lack_labels and all(path.parent == top for path in paths)
    unlabeled = {*tests, *[top] * (nested or is_only)}
    cells = ["" if path.parent in unlabeled else path.parent.name for path in paths]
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
    # A file without a label may have been deleted since the table was written.
    pairs = zip(names, table.text(label), strict=True)
    files = [file_named(name) if cell else name for name, cell in pairs]
    labels = labels_by_name(table, files, label, spec)
    return [labels.get(str(path)) for path in paths]

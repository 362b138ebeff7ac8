"""Choosing the reader for a user's file or folder."""

from pathlib import Path

from lapweave._utils.errors import InputError
from lapweave.core.labels import without_marks
from lapweave.data.dataset import Items
from lapweave.data.io.arrays import array_items, holds_arrays
from lapweave.data.io.columns import table_items
from lapweave.data.io.edge_lists import is_edge_list, is_unlabeled_edge_list
from lapweave.data.io.edges import node_items
from lapweave.data.io.folders import SUFFIXES, file_items, files_of
from lapweave.data.io.listing import ARCHIVE_ENDINGS
from lapweave.data.io.table_files import KNOWN_FORMATS, packed_tables
from lapweave.data.spec import DatasetSpec


def source_of(path: Path, labels: str | None = None) -> dict[str, str]:
    """The spec's key for what `path` holds, such as `table` or `images`, with the path.

    Beside a file of `labels`, a table may be the edge list of a graph without features.
    """
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if not (path.is_dir() or path.name.lower().endswith(ARCHIVE_ENDINGS)):
        is_graph = labels and not holds_arrays(path) and is_edge_list(path, Path(labels))
        return {"graph" if is_graph else "table": str(path)}
    for kind in reversed(SUFFIXES):  # images beside meshes are their textures or thumbnails
        if files_of(kind, path):
            return {kind: str(path)}
    if path.is_file() and packed_tables(path):
        return {"table": str(path)}
    raise InputError(f"{path} holds no images and no meshes; {KNOWN_FORMATS}")


def unlabeled_source_of(path: Path, label: str | None) -> dict[str, str]:
    """The same for data that may have no labels, where an edge list must show itself as one."""
    source = source_of(path)
    is_graph = "table" in source and not holds_arrays(path) and is_unlabeled_edge_list(path, label)
    return {"graph": str(path)} if is_graph else source


def read_items(spec: DatasetSpec) -> Items:
    """Read a user's data, with its labels."""
    items = _read(spec)
    items.labels, notes = without_marks(items.labels, spec.unlabeled)
    items.notes = [*items.notes, *notes]
    return items


def _read(spec: DatasetSpec) -> Items:
    for kind in SUFFIXES:
        if folder := getattr(spec, kind):
            return file_items(kind, Path(folder), spec)
    if spec.table is None:
        return node_items(spec)
    path = Path(spec.table)
    return array_items(path, spec) if holds_arrays(path) else table_items(path, spec)

"""What `lapweave predict` reads: the features, and the rows to write back."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from lapweave._utils.errors import InputError
from lapweave.data.dataset import Items, feature_names
from lapweave.data.features.describe import describe
from lapweave.data.io.arrays import array_items, holds_arrays
from lapweave.data.io.columns import feature_columns, id_columns, open_labeled, table_items
from lapweave.data.io.folders import SUFFIXES, file_items, files_of
from lapweave.data.io.listing import ARCHIVE_ENDINGS
from lapweave.data.io.parsing import numbers
from lapweave.data.io.tables import Table, read_table
from lapweave.numerics.arrays import Features, as_features

Spec = dict[str, Any]


@dataclass
class Rows:
    frame: pd.DataFrame
    X: Features
    items: Items
    columns: list[str]  # of the features, in a table
    carried: list[str]  # columns that were taken for ids
    delimiter: str = ""


def read_rows(path: Path, spec: Spec, like: Rows | None = None) -> Rows:
    """Read labeled rows, or new ones with the features of `like`."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if _holds_files(path):
        unlabeled = {key: value for key, value in spec.items() if key != "labels"}
        rows = _files(path, spec) if like is None else _files(path, unlabeled, like.items)
    elif holds_arrays(path):
        items = array_items(path, spec, labeled=like is None)
        rows = _listed(items, spec, "id")
    else:
        rows = _labeled_table(path, spec) if like is None else _new_table(path, spec, like)
    if like is not None and (rows.items.kind, rows.X.shape[1]) != (
        like.items.kind,
        like.X.shape[1],
    ):
        raise InputError(
            f"{path} does not have the {like.X.shape[1]} features of the labeled {like.items.kind}"
        )
    return rows


def input_paths(source: Path, spec: Spec) -> list[Path]:
    """All that is read for `source`. For images, `features` may name a model's folder."""
    models = feature_names(spec) if _holds_files(source) else []
    named = [spec[key] for key in ("labels", "graph") if key in spec]
    return [source, *map(Path, named + models)]


def _holds_files(path: Path) -> bool:
    return path.is_dir() or path.name.lower().endswith(ARCHIVE_ENDINGS)


def legible(name: str) -> str:
    """Spell out the bytes of a file's name that are not UTF-8, which no table can hold."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _files(folder: Path, spec: Spec, like: Items | None = None) -> Rows:
    kinds = [kind for kind in SUFFIXES if files_of(kind, folder)]
    if not kinds:
        raise InputError(f"{folder} holds no images and no meshes")
    kind = kinds[-1]  # images beside meshes are their textures or thumbnails
    items = file_items(kind, spec | {kind: str(folder)})
    items.ids = [legible(name) for name in items.ids]
    items.labels = [label and legible(label) for label in items.labels]
    return _listed(items, spec, "file", like)


def _listed(items: Items, spec: Spec, id_name: str, like: Items | None = None) -> Rows:
    X, _ = describe(items, spec, Path("data"), like)
    frame = pd.DataFrame({id_name: items.ids, "label": [label or "" for label in items.labels]})
    return Rows(frame, X, items, [], [])


def _labeled_table(path: Path, spec: Spec) -> Rows:
    table, label = open_labeled(str(path), spec)
    items = table_items(table, label, spec)
    columns, carried = (
        [table.names[i] for i in found(table, label, spec)]
        for found in (feature_columns, id_columns)
    )
    return Rows(_frame(table), as_features(items.content), items, columns, carried, table.delimiter)


def _new_table(path: Path, spec: Spec, like: Rows) -> Rows:
    if not like.columns:
        raise InputError(f"{path} is a table, but the labeled data is not")
    table = read_table(path, like.columns, spec.get("sheet"), spec.get("decimal"))
    X = numbers(table, [table.index(name) for name in like.columns])
    return Rows(
        _frame(table),
        as_features(X),
        Items("rows", X, [None] * len(X)),
        like.columns,
        [],
        table.delimiter,
    )


def _frame(table: Table) -> pd.DataFrame:
    return pd.DataFrame(table.cells.astype(object), columns=table.names)

"""A user's table as rows of features, with labels and ids."""

import re
from pathlib import Path

import numpy as np

from lapweave._utils.errors import InputError
from lapweave._utils.text import as_number, normalized
from lapweave.core.labels import parse_labels
from lapweave.data.dataset import Items, view_slices
from lapweave.data.io.added_columns import added_columns
from lapweave.data.io.table_files import read_table
from lapweave.data.spec import DatasetSpec
from lapweave.data.table import Table, numbers
from lapweave.numerics.arrays import Array

MEASUREMENT = r"[-+−($€£<>~]*[\d.,]+(?:\s\D\S*|[\d., ]*\D{0,4})|[-+−]?\d+[.,]\d+\D*"
ID_NAME = re.compile(r"|id|index|unnamed: 0|index level 0|.* id|id .*")


def open_labeled(path: Path, spec: DatasetSpec) -> tuple[Table, str]:
    """The table, and the name of its column of labels."""
    wanted = ["label", "y"] if spec.label is None else [spec.label]
    table = read_table(path, wanted, spec.sheet, spec.decimal, spec.header)
    return table, next(filter(table.has, wanted))


def labels_by_name(table: Table, names: list[str], label: str, spec: DatasetSpec) -> dict[str, str]:
    """The labels that a table gives to files or nodes. `names` has a name for each of its rows."""
    labels: dict[str, str] = {}
    for name, value in zip(names, parse_labels(table.text(label), spec.minus_one), strict=True):
        if value is not None and labels.setdefault(name, value) != value:
            raise InputError(f"{table.path} gives {name!r} two different labels")
    return labels


def table_items(path: Path, spec: DatasetSpec) -> Items:
    table, label = open_labeled(path, spec)
    views = dict(sorted(spec.views.items())) if isinstance(spec.views, dict) else {}
    named = [name for names in views.values() for name in names] or spec.feature_names
    columns = [table.index(name) for name in named]
    if table.index(label) in columns:
        raise InputError(f"the label column {label!r} cannot also be a feature")
    ids = _id_columns(table, label, spec, columns)
    columns = columns or _remaining_columns(table, label, spec, ids)
    X = numbers(table, columns)
    if _ends_in_a_total(X):
        raise InputError(f"{table.path}: the last row is the total of the others; delete it")
    names = table.cells[:, ids[0]].tolist() if ids else []
    return Items(
        "rows",
        X,
        parse_labels(table.text(label), spec.minus_one),
        names if spec.id is not None or len(set(names)) == len(names) else (),
        () if spec.group is None else table.text(spec.group),
        view_slices({view: len(views[view]) for view in views}),
        table=table,
        feature_columns=[table.names[i] for i in columns],
        id_columns=[table.names[i] for i in ids],
        notes=table.notes,
    )


def new_table_items(path: Path, spec: DatasetSpec, like: Items) -> Items:
    """Unlabeled rows, from the columns that were the features of `like`, in any order."""
    if not (names := like.feature_columns):
        raise InputError(f"{path} is a table, but the labeled data is not")
    table = read_table(path, names, spec.sheet, spec.decimal, spec.header)
    X = numbers(table, [table.index(name) for name in names])
    return Items("rows", X, [None] * len(X), table=table, feature_columns=names)


def _ends_in_a_total(X: Array) -> bool:
    """Whether the last row sums the others. In one column or a few rows, that may be chance."""
    convincing = len(X) > 4 and np.count_nonzero(X[-1]) > 1
    return bool(convincing and np.allclose(X[-1], X[:-1].sum(axis=0), rtol=1e-4, atol=0))


def _remaining_columns(table: Table, label: str, spec: DatasetSpec, ids: list[int]) -> list[int]:
    """The default features: all columns that have no other role."""
    others = [name for name in (label, *spec.ignore, spec.group) if name is not None]
    taken = {*map(table.index, others), *ids, *added_columns(table.names)}
    if not (columns := [i for i in range(len(table.names)) if i not in taken]):
        raise InputError(f"{table.path} has no columns of features")
    for column in columns:
        if not table.names[column]:
            row = int(np.argmax(table.cells[:, column] != ""))
            raise InputError(f"{table.place(row, column)}: the cell's column has no name")
    return columns


def _id_columns(table: Table, label: str, spec: DatasetSpec, features: list[int]) -> list[int]:
    """The spec's `id`, columns named like ids, text that never repeats, and a row counter."""
    stated = [] if spec.id is None else [table.index(spec.id)]
    skipped = {table.index(label), *stated, *features}

    def is_id(column: int) -> bool:
        name, cells = table.names[column], table.cells[:, column]
        words = normalized(re.sub(r"(?<=[a-z])(?=I[Dd]$)|[-.]", " ", name))
        if (name or column == 0) and ID_NAME.fullmatch(words):
            return True
        if not _is_numeric(cells[0]):
            texts = cells.tolist()
            return len(set(texts)) == len(texts) and not any(map(_is_numeric, texts))
        return column == 0 and _counts_rows(table, label)

    found = [i for i in range(len(table.names)) if i not in skipped and is_id(i)]
    # The first one will name the rows, so prefer one without repeats to, say, a patient's id.
    return stated + sorted(found, key=lambda i: -len(set(table.cells[:, i].tolist())))


def _is_numeric(text: str) -> bool:
    """Text like "1 cm" counts too, so that it gets an error and is not mistaken for an id."""
    return bool(re.fullmatch(MEASUREMENT, text)) or np.isfinite(as_number(text))


def _counts_rows(table: Table, label: str) -> bool:
    first = np.array([as_number(cell) for cell in table.cells[:, 0].tolist()])
    if len(first) < 10 or not (np.diff(np.sort(first)) == 1).all():
        return False
    rest = np.delete(table.cells, [0, table.index(label)], axis=1)
    return bool((rest != rest[0]).any())

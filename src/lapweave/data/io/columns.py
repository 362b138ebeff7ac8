"""A user's table as rows of features, with labels and ids."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from lapweave._utils.errors import InputError
from lapweave.data.dataset import Items, feature_names
from lapweave.data.io.parsing import as_number, label_names, numbers
from lapweave.data.io.tables import Table, plain, read_table
from lapweave.numerics.arrays import Array

Spec = dict[str, Any]
MEASUREMENT = r"[-+−($€£<>~]*[\d.,]+(?:\s\D\S*|[\d., ]*\D{0,4})|[-+−]?\d+[.,]\d+\D*"
ID_NAME = re.compile(r"|id|index|unnamed: 0|index level 0|.* id|id .*")


def open_labeled(path: str, spec: Spec) -> tuple[Table, str]:
    """The table, and the name of its column of labels."""
    wanted = [spec["label"]] if "label" in spec else ["label", "y"]
    table = read_table(Path(path), wanted, spec.get("sheet"), spec.get("decimal"))
    return table, next(filter(table.has, wanted))


def table_items(table: Table, label: str, spec: Spec) -> Items:
    columns, ids, views = (
        feature_columns(table, label, spec),
        id_columns(table, label, spec),
        dict[str, slice](),
    )
    if isinstance(spec.get("views"), dict):
        for name, members in sorted(spec["views"].items()):
            start = sum(view.stop - view.start for view in views.values())
            views[name] = slice(start, start + len(members))
    X, names = numbers(table, columns), table.cells[:, ids[0]].tolist() if ids else []
    if _ends_in_a_total(X):
        raise InputError(f"{table.path}: the last row is the total of the others; delete it")
    return Items(
        "rows",
        X,
        label_names(table.text(label), spec),
        names if "id" in spec or len(set(names)) == len(names) else (),
        table.text(spec["group"]) if "group" in spec else (),
        views,
    )


def _ends_in_a_total(X: Array) -> bool:
    """In one column, or a few rows, that can be chance."""
    convincing = len(X) > 4 and np.count_nonzero(X[-1]) > 1
    return bool(convincing and np.allclose(X[-1], X[:-1].sum(axis=0), rtol=1e-4, atol=0))


def feature_columns(table: Table, label: str, spec: Spec) -> list[int]:
    if named := _named_features(spec):
        columns = [table.index(name) for name in named]
        if table.index(label) in columns:
            raise InputError(f"the label column {label!r} cannot also be a feature")
        return columns
    others = [label, *spec.get("ignore", []), *([spec["group"]] if "group" in spec else [])]
    taken = {*map(table.index, others), *id_columns(table, label, spec)}
    if not (columns := [i for i in range(len(table.names)) if i not in taken]):
        raise InputError(f"{table.path} has no columns of features")
    for column in columns:
        if not table.names[column]:
            row = int(np.argmax(table.cells[:, column] != ""))
            raise InputError(
                f"{table.path}, row {row + 1} below the header, has a cell under no name"
            )
    return columns


def _named_features(spec: Spec) -> list[str]:
    if isinstance(spec.get("views"), dict):
        return [name for _, members in sorted(spec["views"].items()) for name in members]
    return feature_names(spec)


def id_columns(table: Table, label: str, spec: Spec) -> list[int]:
    """The stated id, columns called so, text that never repeats, a first column counting rows."""
    stated = [table.index(spec["id"])] if "id" in spec else []
    skipped = {table.index(label), *stated, *map(table.index, _named_features(spec))}

    def is_id(column: int) -> bool:
        name, cells = table.names[column], table.cells[:, column]
        if (name or column == 0) and ID_NAME.fullmatch(
            plain(re.sub(r"(?<=[a-z])(?=I[Dd]$)|[-.]", " ", name))
        ):
            return True
        if not _is_numeric(cells[0]):
            texts = cells.tolist()
            return len(set(texts)) == len(texts) and not any(map(_is_numeric, texts))
        return column == 0 and _counts_rows(table, label)

    found = [i for i in range(len(table.names)) if i not in skipped and is_id(i)]
    # The first names the rows, which a column of patients or groups cannot.
    return stated + sorted(found, key=lambda i: -len(set(table.cells[:, i].tolist())))


def _is_numeric(text: str) -> bool:
    """Numbers with units or odd marks count too: they are to be reported, not taken for ids."""
    return bool(re.fullmatch(MEASUREMENT, text)) or np.isfinite(as_number(text))


def _counts_rows(table: Table, label: str) -> bool:
    first = np.array([as_number(cell) for cell in table.cells[:, 0].tolist()])
    if len(first) < 10 or not (np.diff(np.sort(first)) == 1).all():
        return False
    rest = np.delete(table.cells, [0, table.index(label)], axis=1)
    return bool((rest != rest[0]).any())

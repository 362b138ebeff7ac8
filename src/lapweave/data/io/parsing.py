"""What the text in a table's cells means: numbers and labels."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from lapweave._utils.errors import InputError
from lapweave.data.io.tables import Table, plain
from lapweave.numerics.arrays import Array

NO_LABEL = {"", "na", "n/a", "#n/a", "nan", "<na>", "null", "?"}
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def numbers(table: Table, columns: Sequence[int]) -> Array:
    cells = table.cells[:, columns]
    if _decimal_mark(table, columns, cells) == ",":
        cells = np.strings.replace(np.strings.replace(cells, ".", ""), ",", ".")
    cells = np.strings.replace(cells, "−", "-")
    try:
        X = cells.astype(float)
    except ValueError:
        X = np.array([[as_number(cell) for cell in row] for row in cells.tolist()])
    for row, column in np.argwhere(~np.isfinite(X))[:1]:
        text = table.cells[row, columns[column]]
        raise InputError(
            f"{table.place(row, columns[column])}: {repr(text) if text else 'an empty cell'} "
            "is not a finite number; correct it, or ignore the column"
        )
    return X


def as_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


def _decimal_mark(table: Table, columns: Sequence[int], cells: Array) -> str:
    """The stated mark; else the one in use, unless it could be grouping thousands."""
    marked = {mark: np.strings.find(cells, mark) >= 0 for mark in ".,"}
    usual = "," if table.delimiter == ";" else "."
    used = [mark for mark in marked if marked[mark].any()]
    mark = table.decimal or (used[0] if len(used) == 1 else usual)
    other = "," if mark == "." else "."
    if table.decimal == ",":  # points may then group thousands, and do nothing else
        grouped = re.compile(r"[-+]?\d{1,3}(\.\d{3})+(,\d*)?")
        marked[other][marked[other]] = [not grouped.fullmatch(c) for c in cells[marked[other]]]
    doubtful = marked[other]
    if not table.decimal and mark != usual and all(map(GROUPED.fullmatch, cells[marked[mark]])):
        doubtful = marked[mark]
    for row, column in np.argwhere(doubtful)[:1]:
        if np.isfinite(as_number(re.sub("[.,]", "", cells[row, column]))):
            raise InputError(
                f"{table.place(row, columns[column])}: the mark in {cells[row, column]!r} could be "
                "a decimal mark or group thousands; use one decimal mark, and give it as `decimal`"
            )
        return "."  # text, which is reported as such
    return mark


def label_names(cells: Iterable[str], spec: Mapping[str, Any]) -> list[str | None]:
    """Labels without their stray spaces and spreadsheet armor; None where there is no label."""
    cells = list(cells)
    names = {cell: _label(cell) for cell in dict.fromkeys(cells)}
    given = set(names.values()) - {None}
    values = np.array([as_number(name or "") for name in given])
    if len(given) > max(10, len(cells) / 2) and np.isfinite(values).all() and (values % 1).any():
        raise InputError("the labels look like measurements; name the column of classes as `label`")
    if "-1" in given and not _minus_one_is_a_class(set(names.values()), spec.get("minus_one")):
        names = {cell: None if name == "-1" else name for cell, name in names.items()}
    spellings: dict[str, str] = {}
    for name in filter(None, names.values()):
        first = spellings.setdefault(plain(name).rstrip("."), name) if len(name) > 1 else name
        if first != name:
            raise InputError(
                f"the labels {first!r} and {name!r} may be one class; "
                "spell them alike, or more differently"
            )
    return [names[cell] for cell in cells]


def _minus_one_is_a_class(names: set[str | None], stated: str | None) -> bool:
    """-1 is scikit-learn's mark for no label, but also a usual class among signed numbers."""
    if stated:
        return stated == "class"
    others = [name for name in names if name and name != "-1"]
    values = {as_number(name) for name in others}
    if not np.isfinite(list(values)).all():
        return False
    if values == {1} or any(name[0] in "+-" for name in others):
        return True
    if None in names:
        raise InputError(
            "some labels are -1 and others are blank or NA, so -1 could be a class or mean no "
            "label. If it means no label, mark all such rows in one way; if it is a class, rename "
            "it. In a config, `minus_one: unlabeled` or `minus_one: class` settles it too"
        )
    return False


def _label(cell: str) -> str | None:
    name = re.sub(r"^'(?=[-+=@])", "", unicodedata.normalize("NFC", cell).strip())
    name = re.sub(r"^−(?=[\d.,]+$)", "-", name)
    name = re.sub(r"^([-+]?\d+)[.,]0+$", r"\1", name)
    return None if name.casefold() in NO_LABEL else name

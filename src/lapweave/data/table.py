"""A table of text cells, and reading them as numbers with a decimal point or comma."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from lapweave._utils.errors import InputError, unknown
from lapweave._utils.text import as_number, normalized
from lapweave.numerics.arrays import Array

GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # its mark could separate thousands


@dataclass
class Table:
    path: Path
    names: list[str]
    cells: Array  # text, without the header; a blank cell is the empty string
    delimiter: str = ""
    decimal: str | None = None
    has_header: bool = True  # without one, the columns are named by their numbers, from 1
    notes: list[str] = field(default_factory=list)  # sentences on how the file was read

    def has(self, name: str) -> bool:
        return normalized(name) in map(normalized, self.names)

    def index(self, name: str) -> int:
        found = [i for i, other in enumerate(self.names) if normalized(other) == normalized(name)]
        if len(found) > 1:
            found = [i for i in found if self.names[i] == name] or found
        if not found:
            raise InputError(f"{self.path}: {unknown('column', name, self.names)}")
        if len(found) > 1:
            raise InputError(f"{self.path} has {len(found)} columns named {name!r}; rename one")
        return found[0]

    def text(self, name: str) -> list[str]:
        return self.cells[:, self.index(name)].tolist()

    def place(self, row: int, column: int) -> str:
        """Where a cell is, for a message."""
        return f"{self.path}, row {row + 1} below the header, column {self.names[column]!r}"


def numbers(table: Table, columns: Sequence[int]) -> Array:
    cells = table.cells[:, columns]
    if _decimal_mark(table, columns, cells) == ",":
        cells = np.strings.replace(np.strings.replace(cells, ".", ""), ",", ".")
    cells = np.strings.replace(cells, "−", "-")
    try:
        X = cells.astype(float)
    except ValueError:
        X = np.array([[as_number(cell) for cell in row] for row in cells.tolist()])
    if not np.isfinite(X).all():
        row, column = np.argwhere(~np.isfinite(X))[0]
        text = table.cells[row, columns[column]]
        raise InputError(
            f"{table.place(row, columns[column])}: {repr(text) if text else 'an empty cell'} "
            "is not a finite number; correct it, or ignore the column"
        )
    return X


def _decimal_mark(table: Table, columns: Sequence[int], cells: Array) -> str:
    """The mark that the user gave, or else the one in use. An ambiguous mark is an error."""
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
    if not doubtful.any():
        return mark
    row, column = np.argwhere(doubtful)[0]
    if np.isfinite(as_number(re.sub("[.,]", "", cells[row, column]))):
        raise InputError(
            f"{table.place(row, columns[column])}: the mark in {cells[row, column]!r} could be "
            "a decimal mark or group thousands; use one decimal mark, and give it as `decimal`"
        )
    return "."  # the cell is no number with either mark, and `numbers` reports that

"""A table as people save it: the rows under the header that names a wanted column."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lapweave._utils.errors import InputError, unknown
from lapweave.data.io.sheets import Sheet, read_sheets
from lapweave.numerics.arrays import Array

HEADER_ROWS = 50


def plain(text: str) -> str:
    """What is left of a name without its letter case and stray spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())


@dataclass
class Table:
    path: Path
    names: list[str]
    cells: Array
    delimiter: str = ""
    decimal: str | None = None

    def has(self, name: str) -> bool:
        return plain(name) in map(plain, self.names)

    def index(self, name: str) -> int:
        found = [i for i, other in enumerate(self.names) if plain(other) == plain(name)]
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
        return f"{self.path}, row {row + 1} below the header, column {self.names[column]!r}"


def read_table(
    path: Path, wanted: Sequence[str], sheet: str | None = None, decimal: str | None = None
) -> Table:
    """Read the table whose header has one of the `wanted` names; messages ask for the first."""
    sheets = read_sheets(path)
    if sheet is not None and "" not in sheets:
        if sheet not in sheets:
            raise InputError(f"{path}: {unknown('sheet', sheet, sheets)}")
        sheets = {sheet: sheets[sheet]}
    for page in sheets.values():
        page.cells = np.strings.strip(page.cells)
    headers = {name: _header_row(page, wanted) for name, page in sheets.items()}
    found = {name: row for name, row in headers.items() if row is not None}
    if len(found) > 1:
        raise InputError(
            f"{path} has such a table on the sheets {list(found)}; choose one with `sheet`"
        )
    if not found:
        tops = [
            cell for page in sheets.values() for cell in page.cells[:3].ravel().tolist() if cell
        ]
        if any(plain(wanted[0]) in plain(top) and set(top) & set(",;\t") for top in tops):
            raise InputError(f"{path}: the rows do not all have the same number of cells")
        raise InputError(f"{path}: {unknown('column', wanted[0], tops)}")
    ((name, header),) = found.items()
    cells = sheets[name].cells[header:]
    filled = cells != ""
    cells = cells[filled.any(axis=1)][:, filled.any(axis=0)]
    if len(cells) < 2:
        raise InputError(f"{path} has a header but no rows")
    return Table(path, cells[0].tolist(), cells[1:], sheets[name].delimiter, decimal)


def _header_row(sheet: Sheet, wanted: Sequence[str]) -> int | None:
    top, names = sheet.cells[:HEADER_ROWS].tolist(), set(map(plain, wanted))
    rows = [i for i, row in enumerate(top) if names & set(map(plain, row))]
    # A title can be the column's name too, but then it stands alone in its row.
    return next((i for i in rows if sum(map(bool, top[i])) > 1), rows[0] if rows else None)

"""Numbers as people write them: with decimal commas, thousands marks, currencies and units."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lapweave._utils.errors import InputError
from lapweave._utils.text import as_number
from lapweave.data.table import Table
from lapweave.numerics.arrays import Array

CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽₺]|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|CNY"
QUANTITY = re.compile(
    rf"(?P<sign>[-+−–]?)\s?(?:(?P<currency>{CURRENCY})\s?(?P<inner_sign>[-−]?))?"
    r"(?P<digits>\d{1,3}(?:[\s'’]\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*\.?|[.,]\d+)"
    r"(?P<exponent>[eE][-+]?\d+)?(?P<last_sign>-?)"
    rf"\s?(?P<unit>[%‰]|{CURRENCY}|°?[^\W\d_]{{1,10}}[23]?(?:/[^\W\d_]{{1,6}}[23]?)*\.?|°)?"
)
# Digits in which the key is the decimal mark. The other mark groups them, in India also by twos.
WITH_MARK = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(,\d\d)*(,\d{3})+)(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?"),
}
AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # its mark could separate thousands
FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # to their ASCII forms
USUAL_GAPS = ("", "NA", "N/A", "?", "null")
WRITTEN_WITH_POINTS = ("$", "£", "¥", "₹")
MULTIPLIERS = ("k", "K", "M", "B", "bn", "mn", "Mio", "million", "billion", "thousand")
# Beside these units, a bare number may be on another scale, as 900 is beside 1.2k and 20 beside 5%.
# Up to this size it can still be taken as it stands: it is zero, or a share such as 0.2.
LARGEST_BARE = dict.fromkeys(MULTIPLIERS, 0.0) | {"%": 1.0}


class Quantity(NamedTuple):
    sign: str
    digits: str  # with their points and commas
    exponent: str
    unit: str
    marks: str  # those that could be its decimal mark

    def value(self, mark: str) -> float:
        if mark not in self.marks:
            return np.nan
        digits = self.digits.replace("," if mark == "." else ".", "").replace(",", ".")
        return as_number(self.sign + digits + self.exponent) / (100 if self.unit == "%" else 1)


def quantity(cell: str) -> Quantity | None:
    """The parts of a cell such as `-1,234.5`, `(€ 12)` or `3 kg`, or None for other text."""
    cell = cell.translate(FULL_WIDTH)
    is_debit = cell.startswith("(") and cell.endswith(")")
    if not (found := QUANTITY.fullmatch(cell[1:-1] if is_debit else cell.removeprefix("'"))):
        return None
    sign, currency, inner_sign, digits, exponent, last_sign, unit = found.groups("")
    digits = re.sub(r"[\s'’]", "", digits)
    marks = "".join(mark for mark, pattern in WITH_MARK.items() if pattern.fullmatch(digits))
    if currency in WRITTEN_WITH_POINTS and "," in digits and marks == ".,":
        marks = "."
    is_negative = is_debit or sign not in "+" or inner_sign or last_sign
    unit = currency + (unit.removesuffix("s") if len(unit) > 2 else unit)  # 1 year, 2 years
    return Quantity("-" if is_negative else "", digits, exponent, unit, marks) if marks else None


class NumberCells:
    """A column's cells, as far as they can be read before its decimal mark is known."""

    def __init__(self, cells: Array) -> None:
        self.cells = cells
        self.plain, self.plain_mark = (cells, "") if cells.dtype == float else _plain(cells)

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.cells.tolist())

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        return {cell: found for cell in self.counts if (found := quantity(cell))}

    @cached_property
    def units(self) -> Counter[str]:
        """How many cells have each unit. Those without one are not counted."""
        units: Counter[str] = Counter()
        for cell, found in self.quantities.items() if self.plain is None else ():
            units[found.unit] += self.counts[cell]
        del units[""]
        return units

    @property
    def unit(self) -> str:
        """The most common unit. One that changes the scale must also outnumber the bare cells."""
        unit = min(self.units, key=lambda unit: (-self.units[unit], unit), default="")
        if unit not in LARGEST_BARE:
            return unit
        bare = self.in_unit("").keys() - self.in_unit(unit).keys()
        return unit if self.units[unit] >= sum(self.counts[cell] for cell in bare) else ""

    def unit_like(self, earlier: str) -> str:
        """The unit in which to read new rows of a column that had the `earlier` one."""
        return earlier or ("" if self.unit in MULTIPLIERS else self.unit)

    def in_unit(self, unit: str) -> Mapping[str, Quantity]:
        """The cells that are numbers in this unit. Most units may be left out of a cell."""
        largest = LARGEST_BARE.get(unit, np.inf)
        return {
            cell: found
            for cell, found in self.quantities.items()
            if found.unit == unit
            or (not found.unit and abs(found.value(found.marks[0])) <= largest)
        }

    @cached_property
    def proofs(self) -> dict[str, str]:
        """For each mark that some cell can only have as its decimal mark, such a cell."""
        if self.plain is None:
            return {q.marks: cell for cell, q in self.quantities.items() if len(q.marks) == 1}
        proof = next((cell for cell in self._marked() if not AMBIGUOUS.fullmatch(cell)), None)
        return {self.plain_mark: proof} if proof else {}

    def ambiguous(self, mark: str) -> str | None:
        """A cell that has this mark, in a column with no proof of what the mark means."""
        if self.plain is None:
            return next((cell for cell, q in self.quantities.items() if mark in q.digits), None)
        return next(self._marked(), None) if mark == self.plain_mark else None

    def _marked(self) -> Iterator[str]:
        return (
            (cell for cell in self.cells if self.plain_mark in cell)
            if self.plain_mark
            else iter(())
        )

    def values(self, mark: str, unit: str) -> Array:
        """The numbers, with NaN for every other cell."""
        if self.plain is not None and self.plain_mark in ("", mark):
            if unit not in LARGEST_BARE:
                return self.plain
            return np.where(abs(self.plain) <= LARGEST_BARE[unit], self.plain, np.nan)
        numbers = {cell: found.value(mark) for cell, found in self.in_unit(unit).items()}
        return np.array([numbers.get(cell, np.nan) for cell in self.cells.tolist()])


def _plain(cells: Array) -> tuple[Array | None, str]:
    """The values of a column of bare numbers with one kind of mark, and that mark, if it has any.

    This is the usual case, and NumPy reads it far faster than the patterns do.
    """
    marks = [mark for mark in ".," if (np.strings.find(cells, mark) >= 0).any()]
    if len(marks) == 2 or (np.strings.find(cells, "_") >= 0).any():  # NumPy reads 1_2 as 12
        return None, ""
    if marks == [","]:
        cells = np.strings.replace(cells, ",", ".")
    with suppress(ValueError):
        return cells.astype(float), "".join(marks)
    is_gap = np.any([cells == gap for gap in USUAL_GAPS], axis=0)
    with suppress(ValueError):
        return np.where(is_gap, "nan", cells).astype(float), "".join(marks)
    return None, ""


def decimal_marks(
    table: Table, columns: Mapping[int, NumberCells], earlier: Mapping[int, str]
) -> dict[int, str]:
    """Each column's decimal mark, which is empty if nothing shows one and none is needed.

    It is the mark that the user gave, or that the column's cells prove, or else the other columns',
    or else the `earlier` one of a file like this. An ambiguous mark is an error.
    """
    proven = {mark for cells in columns.values() for mark in cells.proofs}
    usual, unusual = ",." if table.delimiter == ";" else ".,"
    marks = {}
    for i, cells in columns.items():
        mark = table.decimal or min(cells.proofs, default="")
        mark = mark or (min(proven) if len(proven) == 1 else earlier.get(i, ""))
        if mark:
            doubtful = cells.proofs.get("," if mark == "." else ".")
        else:
            doubtful = cells.ambiguous(unusual)
        if doubtful:
            raise InputError(
                f"{table.place_of(doubtful, i)}: the mark in {doubtful!r} could be a decimal mark "
                "or group thousands; use one decimal mark, and give it as `decimal`"
            )
        marks[i] = mark or (usual if cells.ambiguous(usual) else "")
    return marks


def numbers(table: Table, column: int) -> Array:
    """A column in which every cell must be a finite number."""
    cells = NumberCells(table.column(column))
    values = cells.values(decimal_marks(table, {column: cells}, {})[column] or ".", "")
    refuse_cells(table, column, ~np.isfinite(values))
    return values


def refuse_cells(table: Table, column: int, wrong: Array) -> None:
    """Raise an error for the first `wrong` cell, if there is one."""
    if wrong.any():
        row = int(np.argwhere(wrong)[0, 0])
        text = str(table.column(column)[row])
        raise InputError(
            f"{table.place(row, column)}: {repr(text[:60]) if text else 'an empty cell'} "
            "is not a finite number; correct it, or ignore the column"
        )

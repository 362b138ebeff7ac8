"""A column's description, and a table's parsed values before anything is fitted to them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from lapweave.numerics.arrays import Array

Kind = Literal["number", "boolean", "category", "date", "text", "vector"]
MISSING = frozenset(
    ["", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "?", ".", "-", "--", "–", "—"]
)


def is_missing(cell: str) -> bool:
    return cell.removeprefix("'").casefold() in MISSING  # `predict` writes - as '-


@dataclass(frozen=True)
class Column:
    """How a column is read, so that new rows can be read in the same way."""

    name: str
    kind: Kind
    view: str = ""  # the view that it belongs to, if the table has views
    decimal: str = ""  # the mark of its numbers, if the table showed one
    delimiter: str = ""  # of the file in which that mark was found
    unit: str = ""  # such as kg or $
    day_first: bool | None = None  # in dates such as 01/02/2024, if it had any
    width: int = 1  # of a vector
    model: str = ""  # the sentence encoder of a text, or "tfidf"
    digest: str = ""  # of that encoder's files


@dataclass(frozen=True, eq=False)
class Parsed:
    """Each column's values, with a row per item.

    Numbers, booleans and dates (in days since 1970) are floats. Vectors and embedded texts are rows
    of floats. NaN marks a missing one. Categories and other texts are strings, empty if missing.
    """

    columns: tuple[Column, ...]
    values: tuple[Array, ...]

    def __len__(self) -> int:
        return len(self.values[0])

    def __getitem__(self, rows: Array) -> "Parsed":
        return Parsed(self.columns, tuple(values[rows] for values in self.values))

    def floats(self) -> Array:
        """The values that are not strings, side by side."""
        parts = [values for values in self.values if values.dtype == float]
        return np.column_stack(parts) if parts else np.empty((len(self), 0))

    def strings(self) -> dict[int, list[str]]:
        """The other values, by their column's position."""
        return {i: values.tolist() for i, values in enumerate(self.values) if values.dtype != float}

    @classmethod
    def joined(
        cls, columns: tuple[Column, ...], floats: Array, strings: dict[int, list[str]]
    ) -> "Parsed":
        """The inverse of `floats` and `strings`."""
        values, start = [], 0
        for i, column in enumerate(columns):
            if i in strings:
                values.append(np.array(strings[i], object))
                continue
            is_wide = column.kind in ("vector", "text")
            values.append(floats[:, start : start + column.width] if is_wide else floats[:, start])
            start += column.width
        return cls(columns, tuple(values))

    @property
    def is_numeric(self) -> bool:
        """Whether the values are features as they stand: numbers, with none missing."""
        kinds = {column.kind for column in self.columns}
        return kinds <= {"number", "boolean"} and not any(np.isnan(v).any() for v in self.values)


@dataclass(frozen=True)
class Block:
    """The features that come from one column."""

    name: str
    kind: Kind
    start: int
    stop: int

    @property
    def features(self) -> slice:
        return slice(self.start, self.stop)

"""A vector in each cell, as JSON, NumPy or PyTorch print it, or as numbers between spaces."""

import re

import numpy as np

from lapweave._utils.errors import InputError
from lapweave.data.table import Table
from lapweave.numerics.arrays import Array

WRAPPING = re.compile(r"np\.\w+|array|tensor|dtype=[\w.]+")
PUNCTUATION = str.maketrans("[](){},;|", " " * 9)
TWO_NUMBERS = re.compile(
    r"[\[({\s]*[-+]?\.?\d[-+.\deE]*[\s,;|)(]+[-+]?\.?\d[-+.\deE\s,;|()\[\]{}]*"
)
BRACKETED_NUMBER = re.compile(r"\[\s*[-+]?\.?\d[-+.\deE]*\s*\]")
GLANCE = 60  # characters, which are enough to tell a vector from other text


def looks_like_vector(cell: str) -> bool:
    start = WRAPPING.sub("", cell[: 2 * GLANCE])[:GLANCE]
    return bool(TWO_NUMBERS.fullmatch(start) or BRACKETED_NUMBER.fullmatch(cell))


def vectors(table: Table, column: int, width: int | None = None) -> Array:
    """A row per cell, of NaN where the cell holds no vector. All must have the same width."""
    cells = table.column(column)
    if cells.ndim == 2 and width in (None, cells.shape[1]):
        return cells
    rows = {}
    for row, cell in enumerate(table.strings(column)):
        if not looks_like_vector(cell):
            continue
        try:
            rows[row] = vector = _vector(cell)
        except ValueError:
            cause = "was saved with `...` for most numbers" if "..." in cell else "holds other text"
            raise InputError(f"{table.place(row, column)}: the vector {cause}") from None
        if len(vector) != (width := width or len(vector)):
            raise InputError(
                f"{table.place(row, column)}: the vector has {len(vector)} numbers, and others "
                f"have {width}; correct it, or {table.how_to_state(column, 'category', 'id')}"
            )
    values = np.full((len(cells), width or 1), np.nan)
    for row, vector in rows.items():
        values[row] = vector
    return values


def _vector(cell: str) -> Array:
    return np.array(WRAPPING.sub("", cell).translate(PUNCTUATION).split(), float)

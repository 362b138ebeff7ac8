"""A vector in each cell, as JSON, NumPy or PyTorch print it, or as numbers between spaces."""

import re

import numpy as np

from lapweave._utils.errors import InputError
from lapweave.data.table import Table
from lapweave.numerics.arrays import Array

WRAPPING = re.compile(r"np\.\w+|array|tensor|dtype=[\w.]+")
PUNCTUATION = str.maketrans("[](){},;|", " " * 9)
ENTRY = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|null|\.\.\.", re.IGNORECASE)
WITH_DECIMAL_COMMAS = re.compile(r"\[? ?-?\d+,\d+([ ;]+-?\d+(,\d+)?)+ ?\]?")
INTERVAL = re.compile(r"\([^,]*,[^,]*\]|\[[^,]*,[^,]*\)")  # as `cut` names bins in pandas and R
GLANCE = 200  # characters, which are enough to tell a vector from other text


def looks_like_vector(cell: str) -> bool:
    """Without brackets, two or three whole numbers are more likely a code or a phone number."""
    entries = _entries(cell[:GLANCE])[: -1 if len(cell) > GLANCE else None]
    if not entries or INTERVAL.fullmatch(cell) or not all(map(ENTRY.fullmatch, entries)):
        return False
    return "[" in cell[:10] or len(entries) > 3 or (len(entries) > 1 and "." in "".join(entries))


def vectors(table: Table, column: int, width: int | None = None) -> Array:
    """A row per cell, of NaN where the cell holds no vector. All must have the same width."""
    cells = table.column(column)
    if cells.ndim == 2 and width in (None, cells.shape[1]):
        return cells
    rows = {}
    for row, cell in enumerate(table.strings(column)):
        try:
            vector = np.array(_entries(cell.replace("null", "nan")), float)
        except ValueError:
            if not looks_like_vector(cell):
                continue
            cause = "was saved with `...` for most numbers" if "..." in cell else "holds other text"
            raise InputError(f"{table.place(row, column)}: the vector {cause}") from None
        if np.isnan(vector).all():
            continue
        if len(vector) != (width := width or len(vector)):
            raise InputError(
                f"{table.place(row, column)}: the vector has {len(vector)} numbers, and others "
                f"have {width}; correct it, or {table.how_to_state(column, 'category', 'id')}"
            )
        rows[row] = vector
    values = np.full((len(cells), width or 1), np.nan)
    for row, vector in rows.items():
        values[row] = vector
    return values


def _entries(cell: str) -> list[str]:
    if WITH_DECIMAL_COMMAS.fullmatch(cell):
        cell = cell.replace(",", ".")
    return WRAPPING.sub("", cell).translate(PUNCTUATION).split()

"""What every table format is read into, before its header is found."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lapweave._utils.memory import require_memory
from lapweave.numerics.arrays import Array

BLOCK_CELLS = 2**16  # a Python string takes four times the memory of a cell in an array
BYTES_PER_CELL = 40
NUMBER = re.compile(r"[-+−]?[\d.,]*\d\.?([eE][-+]?\d+)?")


@dataclass
class Grid:
    """A file's or a sheet's cells as text, with any title and header among the rows."""

    cells: Array  # short rows are filled up with blanks
    widths: Array  # how many cells each row really has
    is_named: bool = False  # whether the format guarantees that the first row is a header
    suffix: str = ""  # of the file, once it is unpacked
    delimiter: str = ""
    lines: Sequence[int] = ()  # in a text file, the line on which each row ends
    line_count: int = 0
    notes: list[str] = field(default_factory=list)
    categories: frozenset[str] = frozenset()  # as in `Table`


def grid_of(rows: Iterable[Sequence[str]], is_named: bool = False) -> Grid:
    blocks, widths = [], []
    waiting: list[str] = []
    for row in rows:
        widths.append(len(row))
        waiting += map(str.strip, row)
        if len(waiting) > BLOCK_CELLS:
            blocks.append(np.array(waiting, "T"))
            waiting = []
    width = max(widths, default=0)
    require_room(len(widths), width)
    cells = np.zeros((len(widths), width), "T")
    present = np.flatnonzero(np.arange(width) < np.array(widths)[:, None])
    for block in [*blocks, np.array(waiting, "T")]:
        cells.reshape(-1)[present[: len(block)]] = block
        present = present[len(block) :]
    return Grid(cells, np.array(widths, int), is_named)


def require_room(rows: int, columns: int) -> None:
    table = f"a table of {rows:,} rows and {columns:,} columns"
    require_memory(BYTES_PER_CELL * rows * columns, table, "save it as npz or HDF5")


def as_text(value: Any) -> str:
    """A cell as a person would type it: 3, not 3.0."""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)

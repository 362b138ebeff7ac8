"""A pandas data frame as a table, so that its columns are read just as a file's are."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, get_args

import numpy as np
import pandas as pd
from pandas.api import types

from lapweave._utils.errors import InputError, require_known
from lapweave.data.columns.numbers import quantity
from lapweave.data.spec import StatedKind
from lapweave.data.table import Table
from lapweave.numerics.arrays import Array


@dataclass
class FrameTable(Table):
    """Numbers stay floats, and everything else becomes the text that a file would hold."""

    frame: pd.DataFrame = field(default_factory=pd.DataFrame)

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self:
        if 0 in frame.shape:
            raise InputError(f"features must be a table with a row per point; got {frame.shape}")
        names = [str(name) for name in frame.columns]
        has_header = not types.is_integer_dtype(frame.columns)
        return cls(Path("X"), names, np.empty((len(frame), 0)), has_header=has_header, frame=frame)

    def stated_kinds(self, given: Any = None) -> dict[int, StatedKind]:
        """The kinds `given` by name, and those that the dtypes say and floats would not.

        The dtype `category` says that numbers are codes.
        """
        if not isinstance(given := given or {}, Mapping):
            raise InputError(f'columns must be a dict such as {{"zip": "category"}}, not {given!r}')
        require_known("kind", given.values(), get_args(StatedKind))
        kinds: dict[int, StatedKind] = {}
        for i, dtype in enumerate(self.frame.dtypes):
            if isinstance(dtype, pd.CategoricalDtype):
                if all(quantity(str(name)) for name in dtype.categories):
                    kinds[i] = "category"
            elif types.is_bool_dtype(dtype):
                kinds[i] = "boolean"
        return kinds | {self.index(str(name)): kind for name, kind in given.items()}

    def column(self, column: int) -> Array:
        series = self.frame.iloc[:, column]
        if series.dtype == object:
            series = series.infer_objects()
        if types.is_complex_dtype(series):
            raise InputError("features must be real numbers, not complex ones")
        if types.is_timedelta64_dtype(series):
            series = series.dt.total_seconds()
        if types.is_numeric_dtype(series):
            return series.to_numpy(float, na_value=np.nan)
        if series.dtype == object and (vectors := _as_vectors(series)) is not None:
            return vectors
        return np.array(self.strings(column), "T")

    def strings(self, column: int) -> list[str]:
        series = self.frame.iloc[:, column]
        if types.is_timedelta64_dtype(series):
            series = series.dt.total_seconds()
        pairs = zip(series.tolist(), series.isna().tolist(), strict=True)
        return ["" if is_missing else _as_text(cell) for cell, is_missing in pairs]

    def place(self, row: int, column: int) -> str:
        (name,) = self.frame.index[row : row + 1].tolist()
        return f"row {name!r}, column {self.frame.columns.tolist()[column]!r}"

    def how_to_state(self, column: int, *kinds: str) -> str:
        first = {self.frame.columns.tolist()[column]: kinds[0]}
        return f"give its kind, as in columns={first}" + "".join(f" or {k!r}" for k in kinds[1:])


def _as_vectors(series: pd.Series) -> Array | None:
    """A row per cell, if all are lists of numbers of one length. Those need not become text."""
    if not all(isinstance(cell, list | tuple | np.ndarray) for cell in series):
        return None
    try:
        rows = np.array(series.tolist(), float)
    except (TypeError, ValueError):
        return None
    return rows if rows.ndim == 2 and rows.size else None


def _as_text(cell: Any) -> str:
    if isinstance(cell, np.ndarray):
        return str(cell.tolist())  # NumPy would leave out the middle of a long one
    if isinstance(cell, set | frozenset):
        return ", ".join(sorted(map(str, cell)))  # a set's own order differs between processes
    return cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell).strip()

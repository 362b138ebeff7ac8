"""An array of labels or names as a text for each row, whichever way it encodes them."""

from typing import Any

import numpy as np

from lapweave.data.io.grid import as_text
from lapweave.numerics.arrays import Array, dense


def label_texts(values: Any, rows: int) -> list[str]:
    """`values` is a vector, or one-hot rows, whose classes are the columns' numbers from 0."""
    values = dense(values)
    if values.ndim != 2 or 1 in values.shape or values.dtype.kind not in "biuf":
        return texts(values)
    # MATLAB's toolboxes keep a point in each column.
    return _one_hot(values.T if len(values) != rows == values.shape[1] else values)


def _one_hot(Y: Array) -> list[str]:
    is_hot = Y == 1
    is_cold = (Y == 0) | (Y == -1) | np.isnan(Y)
    if (is_wrong := (is_hot.sum(axis=1) > 1) | ~(is_hot | is_cold).all(axis=1)).any():
        raise ValueError(
            f"they have {Y.shape[1]} columns, but row {is_wrong.argmax() + 1} is not one-hot; "
            "a row has a single 1 for its class, or none if it is unlabeled"
        )
    return np.where(is_hot.any(axis=1), is_hot.argmax(axis=1).astype(str), "").tolist()


def texts(values: Any) -> list[str]:
    found: list[str] = []
    for cell in dense(values).ravel().tolist():
        # A MATLAB cell array wraps each value in an array, which is empty for a missing value.
        while isinstance(cell, np.ndarray) and cell.size <= 1:
            cell = cell.item() if cell.size else ""
        if cell is None or isinstance(cell, np.ndarray | tuple):
            raise ValueError(f"entry {len(found) + 1} is not one number or one text")
        found.append(as_text(cell))
    return found

"""Comparing two versions of a table's column, whether it holds numbers or text."""

import numpy as np
import pandas as pd


def as_strings(column: pd.Series) -> pd.Series:
    """The entries as text, blank if missing, and with `true` as written, not as pandas reads it."""
    return column.astype(str).fillna("").replace({"True": "true", "False": "false"})


def differences(then: pd.Series, now: pd.Series) -> pd.Series:
    """Absolute for numbers up to 1, relative for larger ones, and infinite for changed text."""
    if then.dtype.kind not in "if" or now.dtype.kind not in "if":
        then, now = as_strings(then), as_strings(now)
    same = (then == now) | (then.isna() & now.isna())
    old, new = (pd.to_numeric(column, errors="coerce").astype(float) for column in (then, now))
    return ((old - new).abs() / old.abs().clip(lower=1)).fillna(np.inf).mask(same, 0)

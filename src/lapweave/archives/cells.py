"""Comparing two tables' cells, whether they hold numbers or text."""

import numpy as np
import pandas as pd


def as_words(column: pd.Series) -> pd.Series:
    """As text, with a blank for what is missing. pandas reads `true` back as `True`."""
    return column.astype(str).fillna("").replace({"True": "true", "False": "false"})


def gaps(then: pd.Series, now: pd.Series) -> pd.Series:
    """How far apart numbers are, relatively if they are over 1; infinite for any other change."""
    if then.dtype.kind not in "if" or now.dtype.kind not in "if":
        then, now = as_words(then), as_words(now)
    same = (then == now) | (then.isna() & now.isna())
    old, new = (pd.to_numeric(cells, errors="coerce").astype(float) for cells in (then, now))
    return ((old - new).abs() / old.abs().clip(lower=1)).fillna(np.inf).mask(same, 0)

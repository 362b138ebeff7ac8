"""Labels of any type, with -1, None or NaN for unlabeled."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d

from lapweave._utils.errors import InputError
from lapweave.numerics.arrays import UNLABELED, Array, Labels

# NumPy turns -1 and NaN into text when they stand among names.
NO_LABEL = ["-1", "-1.0", "nan", ""]


def as_labels(y: Any) -> Array:
    # NumPy would turn the list ["a", -1, nan] into text; a series keeps each value's type.
    if isinstance(y, list | tuple) and np.ndim(y) == 1:
        y = pd.Series(y)
    if isinstance(y, pd.Series):
        return y.to_numpy() if isinstance(y.dtype, np.dtype) else y.to_numpy(object)
    return column_or_1d(y, warn=True)


def is_labeled(y: Array) -> Array:
    if y.dtype.kind in "OUST":
        return ~pd.isna(y) & ~np.isin(
            np.char.strip(y.astype(str) if y.dtype.kind != "T" else y), NO_LABEL
        )
    return ~pd.isna(y) & (y != -1)


def encoded(y: Array) -> tuple[Array, Labels]:
    """The classes, and each row's place among them."""
    labeled, codes = is_labeled(y), np.full(len(y), UNLABELED)
    given = y[labeled]
    if given.dtype == object and not any(isinstance(label, str) for label in given):
        given = np.array(given.tolist())
    if given.dtype.kind == "f" and not (np.isfinite(given).all() and (given % 1 == 0).all()):
        raise InputError("Unknown label type: continuous. Labels must be classes, not measurements")
    try:
        classes, codes[labeled] = np.unique(given, return_inverse=True)
    except TypeError:
        raise InputError("the labels mix text and numbers; use one kind") from None
    if len(classes) == 0:
        raise InputError("no row is labeled: -1, None, NaN and blank all mean unlabeled")
    if len(classes) == 1:
        cause = (
            ". Here -1 means unlabeled; if it is a class, rename it"
            if (y[~labeled].astype(str) == "-1").any() or (y[~labeled].astype(str) == "-1.0").any()
            else ""
        )
        raise InputError(
            f"the labels have only one class, {classes.tolist()[0]!r}, and two are needed{cause}"
        )
    return classes, codes

"""From what a user passes as `X` to a matrix of features."""

from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from lapweave._utils.errors import InputError


def features_of(estimator: BaseEstimator, X: Any, fit: bool) -> Any:
    """With `fit`, the estimator keeps what it needs to treat new rows in the same way."""
    if hasattr(X, "columns") and hasattr(X, "select_dtypes"):
        for name in X.select_dtypes(["object", "string"]).columns:
            text = X[name][X[name].notna() & pd.to_numeric(X[name], errors="coerce").isna()]
            if len(text):
                row, value = next(text.items())
                raise InputError(f"row {row!r}, column {name!r}: {value!r} is not a number")
    # Fitting copies X, since it keeps the rows. `as_features` finds NaN, and says where it is.
    checks = {"accept_sparse": "csr", "dtype": float, "ensure_all_finite": False}
    return validate_data(estimator, X, reset=fit, copy=fit, **checks)

"""From what a user passes as `X` to a matrix of features."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from lapweave._utils.errors import InputError
from lapweave.data.columns.encoding import ColumnEncoder, fit_columns
from lapweave.data.columns.notes import listed
from lapweave.data.columns.reading import read_columns, read_like
from lapweave.data.columns.texts import WITHOUT_THE_EXTRA, with_embeddings
from lapweave.data.io.added_columns import added_columns, on_added_columns
from lapweave.estimators.annotations import annotation_columns, on_annotations
from lapweave.estimators.frames import FrameTable
from lapweave.numerics.arrays import Array, Features


@dataclass(frozen=True, eq=False)
class FrameEncoder:
    """What an estimator keeps of a data frame, as its `encoder_`."""

    columns: ColumnEncoder
    positions: tuple[int, ...]  # of the columns that became features
    notes: tuple[str, ...]  # sentences on how the frame was read


def features_of(
    estimator: BaseEstimator, X: Any, fit: bool, is_labeled: Array | None = None
) -> Any:
    """With `fit`, the estimator keeps what it needs to treat new rows in the same way."""
    if fit and (_is_table(X) or estimator.columns):
        frame, added = _as_frame(X)
        validate_data(estimator, frame, skip_check_array=True)
        estimator.encoder_, features = _fitted(estimator, frame, added, is_labeled)
        return features
    if fit:
        estimator.encoder_ = None
    elif getattr(estimator, "encoder_", None):
        return _encoded(estimator, _as_frame(X)[0])
    # Fitting copies X, since it keeps the rows. `as_features` finds NaN, and says where it is.
    checks = {"accept_sparse": "csr", "dtype": float, "ensure_all_finite": False}
    return validate_data(estimator, X, reset=fit, copy=fit, **checks)


def require_label_for_each(rows: int, is_labeled: Array | None) -> None:
    if is_labeled is not None and (labels := len(is_labeled)) != rows:
        raise InputError(f"inconsistent numbers of samples: {rows} rows, {labels} labels")


def _is_table(X: Any) -> bool:
    """Whether X is a data frame that is not sparse, or else holds text."""
    if isinstance(X, pd.DataFrame):
        return not all(isinstance(dtype, pd.SparseDtype) for dtype in X.dtypes)
    if isinstance(X, pd.Series):
        return not pd.api.types.is_numeric_dtype(X)
    if isinstance(X, list | tuple):
        rows = (row if isinstance(row, list | tuple) else [row] for row in X)
        return any(isinstance(cell, str) for row in rows for cell in row)
    if isinstance(X, np.ndarray) and X.dtype.kind in "OUT" and X.ndim in (1, 2):
        return any(isinstance(cell, str) for cell in X.flat)
    return False


def _as_frame(X: Any) -> tuple[pd.DataFrame, list[str]]:
    """A frame without the columns that `lapweave predict` added, and their names."""
    frame = pd.DataFrame(X.toarray() if sparse.issparse(X) else X)
    added = added_columns([str(name) for name in frame.columns])
    kept = frame.iloc[:, np.delete(np.arange(frame.shape[1]), added)] if added else frame
    return kept, [str(frame.columns[i]) for i in added]


def _fitted(
    estimator: BaseEstimator, frame: pd.DataFrame, added: list[str], is_labeled: Array | None
) -> tuple[FrameEncoder, Features]:
    require_label_for_each(len(frame), is_labeled)
    table, cautions = FrameTable.of(frame), on_added_columns(added)
    kinds, positions = table.stated_kinds(estimator.columns), range(frame.shape[1])
    reading = read_columns(table, positions, kinds)
    stated = [table.index(str(name)) for name in estimator.columns or ()]
    if is_labeled is not None and (
        annotations := annotation_columns(reading.parsed, reading.positions, is_labeled, stated)
    ):
        cautions.append(on_annotations(table, annotations))
        reading = read_columns(table, sorted(set(positions) - set(annotations)), kinds)
    parsed, on_texts = with_embeddings(reading.parsed, estimator.encoder and str(estimator.encoder))
    columns = fit_columns(parsed)
    cautions = reading.cautions + columns.cautions + cautions
    if ids := [repr(table.names[i]) for i in reading.ids]:
        cautions.insert(0, f"Taken for ids, and not used as features: {listed(ids)}.")
    _warn(cautions + [note for note in on_texts if note == WITHOUT_THE_EXTRA])
    notes = (reading.summary, *on_texts, *cautions)
    return FrameEncoder(columns, tuple(reading.positions), notes), columns(parsed)


def _encoded(estimator: BaseEstimator, frame: pd.DataFrame) -> Features:
    encoder: FrameEncoder = estimator.encoder_
    names = list(getattr(estimator, "feature_names_in_", ()))
    if names and {names[i] for i in encoder.positions} <= set(frame.columns) < set(names):
        frame = frame.reindex(columns=names)  # new rows need no ids
    validate_data(estimator, frame, reset=False, skip_check_array=True)
    reading = read_like(FrameTable.of(frame), encoder.positions, encoder.columns.columns)
    _warn(reading.cautions)
    return encoder.columns.encode(reading.parsed)


def _warn(cautions: Iterable[str]) -> None:
    for caution in cautions:
        warnings.warn(caution, stacklevel=5)  # at the call of the estimator's `fit`

"""The bridge between files and Python: a model that was fitted on either takes both."""

import warnings
from typing import Any

import pandas as pd
from scipy import sparse

from lapweave.data.featurizer import Featurizer
from lapweave.data.io.new_tables import positions_of
from lapweave.estimators.frames import FrameTable
from lapweave.numerics.arrays import Features, as_features


def featurizer_of(estimator: Any, width: int) -> Featurizer:
    """How to read files for an estimator that was fitted in Python, on `width` features."""
    if not (encoder := getattr(estimator, "encoder_", None)):
        return Featurizer("rows", width)
    frame_width = 0 if hasattr(estimator, "feature_names_in_") else estimator.n_features_in_
    return Featurizer(
        "rows", width, columns=encoder.columns, frame_width=frame_width, positions=encoder.positions
    )


def features_by(featurizer: Featurizer, X: Any) -> Features:
    """The features of a data frame or an array, for a model that was fitted on a file."""
    if not featurizer.columns or sparse.issparse(X):
        return featurizer.scaled(as_features(X), "X")
    frame, names = pd.DataFrame(X), featurizer.names
    if pd.api.types.is_integer_dtype(frame.columns):
        if frame.shape[1] == len(names):
            frame = frame.set_axis(names, axis=1)
        elif featurizer.is_headerless:
            # pandas numbers the columns of a file without a header from 0, and lapweave from 1.
            frame = frame.set_axis(frame.columns + 1, axis=1)
    table = FrameTable.of(frame)
    items, features = featurizer.encode(table, positions_of(table, names, featurizer.last_column))
    for note in items.notes:
        warnings.warn(note, stacklevel=5)
    return features

"""Cross-validation for data that is mostly unlabeled."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from lapweave._utils.errors import InputError
from lapweave.core.labels import as_labels, encoded
from lapweave.numerics.arrays import Array
from lapweave.selection.folds import FOLDS, stratified_folds


class LabeledKFold(BaseCrossValidator):
    """Stratified folds of the labeled rows. Unlabeled rows always train, and are never scored."""

    def __init__(self, n_splits: int = FOLDS) -> None:
        self.n_splits = n_splits

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        _, codes = encoded(as_labels(y))
        rows = np.flatnonzero(codes >= 0)
        if not 2 <= self.n_splits <= len(rows):
            raise InputError(f"n_splits must be from 2 to the {len(rows)} labeled rows")
        for fold in stratified_folds(codes[rows], self.n_splits):
            yield np.delete(np.arange(len(codes)), rows[fold]), rows[fold]

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

"""Cross-validation for data that is mostly unlabeled."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator

from lapweave._utils.errors import InputError
from lapweave.estimators.base import as_labels, encode_classes
from lapweave.numerics.arrays import Array
from lapweave.selection.folds import FOLDS, stratified_folds


class LabeledKFold(BaseCrossValidator):
    """Stratified k-fold cross-validation over the labeled rows.

    Unlabeled rows are in every training set, and in no test set. The folds are shuffled with a
    fixed seed, so they are the same each time.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds, from 2 to the number of labeled rows.

    Attributes
    ----------
    n_splits : int

    Examples
    --------
    >>> from sklearn.model_selection import cross_val_score
    >>> from lapweave import LabeledKFold, TransductiveClassifier
    >>> X = [[0], [1], [2], [3], [10], [11], [12], [13]]
    >>> y = [0, -1, -1, 0, 1, -1, -1, 1]
    >>> cross_val_score(TransductiveClassifier(k=2), X, y, cv=LabeledKFold(2)).tolist()
    [1.0, 1.0]
    """

    def __init__(self, n_splits: int = FOLDS) -> None:
        self.n_splits = n_splits

    def split(self, X: object, y: ArrayLike, groups: object = None) -> Iterator[tuple[Array, ...]]:
        """Yield the training and test rows of each fold.

        Parameters
        ----------
        X : ignored
        y : array-like of shape (n_samples,)
            The labels. -1, None, NaN or a blank marks a row as unlabeled.
        groups : ignored

        Yields
        ------
        train, test : ndarray of int
            Row positions.

        Examples
        --------
        >>> from lapweave import LabeledKFold
        >>> folds = LabeledKFold(2).split(None, [0, 0, 1, 1, -1])
        >>> [(len(train), len(test)) for train, test in folds]
        [(3, 2), (3, 2)]
        """
        codes, _ = encode_classes(as_labels(y))
        rows = np.flatnonzero(codes >= 0)
        if not 2 <= self.n_splits <= len(rows):
            raise InputError(f"n_splits must be from 2 to the {len(rows)} labeled rows")
        for fold in stratified_folds(codes[rows], self.n_splits):
            yield np.delete(np.arange(len(codes)), rows[fold]), rows[fold]

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        """Return the number of folds.

        Parameters
        ----------
        X, y, groups : ignored

        Returns
        -------
        int

        Examples
        --------
        >>> from lapweave import LabeledKFold
        >>> LabeledKFold().get_n_splits()
        5
        """
        return self.n_splits

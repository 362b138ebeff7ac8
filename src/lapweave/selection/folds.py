"""Folds for cross-validation. Each is an array of the positions that it holds out."""

import numpy as np

from lapweave.numerics.arrays import UNLABELED, Array, Labels
from lapweave.numerics.copies import class_ranks

FOLDS = 5


def stratified_folds(y: Labels, count: int = FOLDS, ranks: Array | None = None) -> list[Array]:
    """Deal the points out class by class, so that each fold has the classes' shares.

    Given their `Points.ranks`, the folds depend on neither the rows' order nor the classes' names.
    """
    shuffled = np.random.default_rng(0).permutation(len(y))
    if ranks is not None:
        y = class_ranks(y, ranks)[y]
        shuffled = np.lexsort([y, ranks])[shuffled]
    dealt = shuffled[np.argsort(y[shuffled], kind="stable")]
    return [np.sort(dealt[fold::count]) for fold in range(min(count, len(y)))]


def without_each_fold(y: Labels, folds: list[Array]) -> Labels:
    """A row of labels for each fold, with that fold unlabeled."""
    Y = np.tile(y, (len(folds), 1))
    for labels, fold in zip(Y, folds, strict=True):
        labels[fold] = UNLABELED
    return Y

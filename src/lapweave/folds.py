"""Folds for cross-validation."""

import numpy as np

from lapweave.arrays import Array, Labels

FOLDS = 5


def stratified_folds(y: Labels, count: int = FOLDS) -> list[Array]:
    """Deal the points out class by class, so that each fold mirrors the whole."""
    shuffled = np.random.default_rng(0).permutation(len(y))
    dealt = shuffled[np.argsort(y[shuffled], kind="stable")]
    return [np.sort(dealt[fold::count]) for fold in range(min(count, len(y)))]

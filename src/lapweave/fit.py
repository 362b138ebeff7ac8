"""What a learner returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lapweave.arrays import UNLABELED, Array, Features, Labels
from lapweave.distances import unit_length
from lapweave.neighbors import DEFAULT_K


@dataclass(eq=False)
class Fit:
    scores: Array  # n by c; a row of zeros is unreached
    extend: Callable[[Features], Array] | None = None  # scores for new points
    notes: dict[str, Any] = field(default_factory=dict)  # recorded beside the metrics
    classes: Array = field(default_factory=lambda: np.empty(0, int))  # the columns' labels


def decide(scores: Array, classes: Array) -> Labels:
    """Each row's best class; a row of zeros has none."""
    best = scores.argmax(axis=-1)
    labels = classes[best]
    flat = np.flatnonzero(scores[np.arange(len(best)), best] == 0)
    labels[flat] = np.where(scores[flat].any(axis=-1), labels[flat], UNLABELED)
    return labels


@dataclass(eq=False)
class NeighborMean:
    """Give a new point the weighted mean of its nearest fitted points' scores."""

    X: Features
    scores: Array
    k: int | None = None
    cosine: bool = False

    def __call__(self, new: Features) -> Array:
        from lapweave.search.exact import exact_neighbors

        X, new = (unit_length(self.X), unit_length(new)) if self.cosine else (self.X, new)
        indices, distances = exact_neighbors(X, min(self.k or DEFAULT_K, X.shape[0]), new)
        # With inverse squared distances, a fitted point gets its own scores back.
        nearest = distances[:, :1]
        weights = np.divide(nearest, distances, out=np.ones_like(distances), where=distances > 0)
        weights /= weights.sum(axis=1, keepdims=True)
        return np.einsum("mk,mkc->mc", weights, self.scores[indices])

"""What a learner returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from lapweave.numerics.arrays import UNLABELED, Array, Features, Labels
from lapweave.numerics.copies import Copies
from lapweave.numerics.distances import unit_length
from lapweave.numerics.neighbors.search import DEFAULT_K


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
    """Give a new point the weighted mean of its nearest distinct points' scores."""

    X: Features
    scores: Array
    k: int | None = None
    cosine: bool = False

    @cached_property
    def _copies(self) -> Copies:
        return Copies.of(self._placed(self.X))

    def _placed(self, X: Features) -> Features:
        return unit_length(X) if self.cosine else X

    def __call__(self, new: Features) -> Array:
        from lapweave.numerics.neighbors.exact import among_distinct  # which loads numba

        copies = self._copies
        indices, distances = among_distinct(
            self._placed(copies.once(self.X)),
            copies.once(copies.index),
            min(self.k or DEFAULT_K, len(copies)),
            self._placed(new),
        )
        scores = copies.mean(self.scores) if copies.found else self.scores
        # With inverse squared distances, a fitted point gets its own scores back.
        nearest = distances[:, :1]
        weights = np.divide(nearest, distances, out=np.ones_like(distances), where=distances > 0)
        weights /= weights.sum(axis=1, keepdims=True)
        return np.einsum("mk,mkc->mc", weights, scores[indices])

"""What a learner returns."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from lapweave.core.options import Notes
from lapweave.core.points import Points
from lapweave.numerics.arrays import UNLABELED, Array, Features, Labels
from lapweave.numerics.copies import Copies
from lapweave.numerics.distances import unit_length
from lapweave.numerics.neighbors.search import DEFAULT_K


@dataclass(eq=False)
class Fit:
    """A learner's result. A learner that has only scores may return those alone.

    Parameters
    ----------
    scores : ndarray of shape (n, c)
        A point's class is the column of its largest score. A row of zeros means that the point is
        unreached: no label says anything about it.
    extend : callable, default None
        It maps the (m, d) features of new points to their (m, c) scores. If None, a new point gets
        the weighted mean of its nearest points' scores.
    notes : dict of str to number or str, default {}
        Values to record beside the metrics, each in a column of `scores.csv`.
    classes : ndarray of shape (c,), default empty
        The label of each column. lapweave sets it after the learner returns.

    Examples
    --------
    >>> import numpy as np
    >>> from lapweave import Fit
    >>> def by_sign(X):
    ...     return np.column_stack([-X[:, 0], X[:, 0]])
    >>> fit = Fit(by_sign(np.array([[-2.0], [3.0]])), extend=by_sign, notes={"threshold": 0})
    >>> fit.scores.argmax(axis=1)
    array([0, 1])
    >>> fit.extend(np.array([[5.0]]))
    array([[-5.,  5.]])
    """

    scores: Array
    extend: Callable[[Features], Array] | None = None
    notes: Notes = field(default_factory=dict)
    classes: Array = field(default_factory=lambda: np.empty(0, int))


class SharedExtension(ABC):
    """A `Fit.extend` whose costly part depends on the new points, and not on the labels."""

    @abstractmethod
    def on(self, points: Points) -> Array:
        """The points' scores. The costly part is cached on them, for the next fit."""


def decide(scores: Array, classes: Array) -> Labels:
    """Each row's class of highest score, or -1 for a row of zeros."""
    best = scores.argmax(axis=-1)
    labels = classes[best]
    flat = np.flatnonzero((best == 0) & (scores[:, 0] == 0))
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
        return Copies.of(self._normalized(self.X))

    def _normalized(self, X: Features) -> Features:
        return unit_length(X) if self.cosine else X

    def __call__(self, new: Features) -> Array:
        from lapweave.numerics.neighbors.exact import exact_neighbors  # which loads numba

        copies = self._copies
        X = self._normalized(copies.once(self.X))
        k = min(self.k or DEFAULT_K, len(copies))
        indices, distances = exact_neighbors(X, k, self._normalized(new), copies.once(copies.index))
        scores = copies.mean(self.scores) if copies.found else self.scores
        # With inverse squared distances, a fitted point gets its own scores back.
        nearest = distances[:, :1]
        weights = np.divide(nearest, distances, out=np.ones_like(distances), where=distances > 0)
        weights /= weights.sum(axis=1, keepdims=True)
        return np.einsum("mk,mkc->mc", weights, scores[indices])


def fill_unreached_rows(fit: Fit, X: Features | None, y: Labels) -> Array:
    """Give each unreached point the scores of the nearest reached one, in place; return which.

    Without features there is no nearest point, so they get each class's share of the labels.
    """
    unreached = np.count_nonzero(fit.scores, axis=1) == 0
    if X is None or unreached.all():
        fit.scores[unreached] = np.bincount(y[y >= 0]) / np.sum(y >= 0)
    elif unreached.any():
        nearest = NeighborMean(X[~unreached], fit.scores[~unreached], k=1)
        fit.scores[unreached] = nearest(X[unreached])
    return unreached

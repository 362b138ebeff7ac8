"""A second round, in which the first round's predictions stand in for the missing labels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lapweave.arrays import Array, Labels, dense, one_hot
from lapweave.auto.blend import Opinion, Term
from lapweave.auto.ridge import LeastSquares
from lapweave.auto.views import Linear, View
from lapweave.distances import total_variance

ROUNDS = 4
RIDGE = 3.0  # of a point's mean squared length


@dataclass(eq=False)
class SelfTraining:
    """Relabel each point by a linear fit to all the other points' present labels, and repeat.

    With every point to learn from, a linear fit finds directions that a few labels cannot.
    """

    name: str
    view: View

    def opinion(self, scores: Array, y: Labels) -> Opinion:
        slopes, F, intercept = self._relabel(scores[:, None], y[:, None])
        term = Term(self.view.steps, Linear(self._center, slopes), intercept)
        return Opinion.of(self.name, F[:, 0], term)

    def held_out(self, fold_scores: Array, y: Labels, folds: list[Array]) -> Array:
        """The labeled points' scores, each from both rounds run without its fold's labels."""
        rows, Y = np.flatnonzero(y >= 0), np.tile(y[:, None], len(folds))
        for index, fold in enumerate(folds):
            Y[rows[fold], index] = -1
        F, result = self._relabel(fold_scores, Y)[1], np.zeros((len(rows), fold_scores.shape[2]))
        for index, fold in enumerate(folds):
            result[fold] = F[rows[fold], index]
        return result

    def _relabel(self, F: Array, Y: Labels) -> tuple[Array, Array, Array]:
        """F is n by runs by classes, and Y holds each run's labels."""
        n, _, classes = F.shape
        for _ in range(ROUNDS):
            T = one_hot(np.where(Y >= 0, Y, F.argmax(axis=2)), classes).reshape(n, -1)
            shares = T.mean(axis=0)
            slopes, from_others = self._regression.fit(T - shares)
            F = (from_others + shares - 1 / classes).reshape(F.shape)
        return slopes, F, shares - 1 / classes

    @cached_property
    def _center(self) -> Array:
        return self.view.points.X.mean(axis=0)

    @cached_property
    def _regression(self) -> LeastSquares:
        X = dense(self.view.points.X)
        return LeastSquares(X - self._center, RIDGE * total_variance(X))

"""Self-training: a second round, which takes the first round's predictions as pseudo-labels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lapweave.methods.learners._auto.blend import Blend
from lapweave.methods.learners._auto.representations import Representation
from lapweave.methods.learners._auto.ridge import LeastSquares
from lapweave.numerics.arrays import Array, Labels, dense, one_hot
from lapweave.numerics.distances import total_variance
from lapweave.numerics.transforms import Linear, Shift
from lapweave.selection.folds import without_each_fold

ROUNDS = 4
RIDGE = 3.0  # of a point's mean squared length


@dataclass(eq=False)
class SelfTraining:
    """Relabel each point by a linear fit to all the other points' present labels, and repeat.

    With every point to learn from, a linear fit finds directions that a few labels cannot.
    """

    name: str
    features: Representation

    def fit(self, scores: Array, rows: Array, labels: Labels) -> Blend:
        slopes, F, intercept = self._relabel(scores[:, None], rows, labels[:, None])
        linear = Linear(self.features.X.mean(axis=0), slopes)
        scorer = self.features.transform.then(linear, Shift(-intercept))
        return Blend(F[:, 0], {self.name: 1.0}, {self.name: scorer})

    def held_out(self, F: Array, rows: Array, labels: Labels, folds: list[Array]) -> Array:
        """The scores for the folds' labels, each from both rounds run without its fold."""
        F = self._relabel(F, rows, without_each_fold(labels, folds).T)[1]
        result = np.zeros((len(rows), F.shape[2]))
        for index, fold in enumerate(folds):
            result[fold] = F[rows[fold], index]
        return result

    def _relabel(self, F: Array, rows: Array, Y: Labels) -> tuple[Array, Array, Array]:
        """F is n by runs by classes, and Y holds each run's labels for the `rows`."""
        n, _, classes = F.shape
        votes = np.zeros(F.shape)
        np.add.at(votes, rows, one_hot(Y, classes))
        labeled = votes.any(axis=2)
        given = votes[labeled] / votes[labeled].sum(axis=1, keepdims=True)  # copies may disagree
        for _ in range(ROUNDS):
            T = one_hot(F.argmax(axis=2), classes)
            T[labeled] = given
            shares = T.mean(axis=0).ravel()
            slopes, from_others = self._regression.fit(T.reshape(n, -1) - shares)
            F = (from_others + shares - 1 / classes).reshape(F.shape)
        return slopes, F, shares - 1 / classes

    @cached_property
    def _regression(self) -> LeastSquares:
        X = dense(self.features.X)
        return LeastSquares(X - self.features.X.mean(axis=0), RIDGE * total_variance(X))

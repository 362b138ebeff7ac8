"""Smoothing features or scores over a graph, as in personalized PageRank."""

from dataclasses import dataclass

from scipy import sparse

from lapweave.numerics.arrays import Array
from lapweave.numerics.products import Recurrence

STEPS = 10  # as in Gasteiger, Bojchevski and Günnemann 2019


@dataclass(frozen=True, eq=False)
class Smoothing:
    """Z ← (1 - α)X + αSZ, repeated from Z = X. S is a random walk on the graph.

    Every node gets a loop of weight 1, so the edges' weights should be at most about 1. A node
    whose edges are all much weaker than that keeps its own values.

    Examples
    --------
    >>> import numpy as np
    >>> smooth = Smoothing.of(sparse.csr_array([[0.0, 1], [1, 0]]), alpha=0.5)
    >>> smooth(np.array([[0.0], [8]])).ravel().tolist()
    [2.0, 6.0]
    """

    alpha: float
    recurrence: Recurrence

    @classmethod
    def of(cls, W: sparse.csr_array, alpha: float) -> "Smoothing":
        W = W + sparse.eye_array(W.shape[0], format="csr")
        return cls(alpha, Recurrence.of(sparse.diags_array(alpha / W.sum(axis=1)) @ W))

    def __call__(self, X: Array, steps: int = STEPS) -> Array:
        """Smooth the columns of X, whose values are of about size one, in single precision."""
        return self.recurrence.run(X, (1 - self.alpha) * X, steps)

"""Local learning regularization (Wu and Schölkopf 2007)."""

import numpy as np

from lapweave.core.options import Positive
from lapweave.core.registry import regularizer
from lapweave.numerics.arrays import Array, Features, Matrix
from lapweave.numerics.neighbors.search import Neighbors
from lapweave.patches import offset_grams, sum_patches


@regularizer("ll")
def local_learning(
    X: Features, neighbors: Neighbors, *, mu: Positive | None = None, mu_scale: Positive = 1.0
) -> Matrix:
    """Penalize each score's distance from what a ridge regression on its neighbors predicts.

    The matrix is (I - A)ᵀ(I - A). Row i of A is ``(G + mu I)^-1 1`` scaled to sum to one, where G
    is the Gram matrix of the neighbors' offsets from point i.
    """
    ridge = mu_scale * (neighbors.scale if mu is None else mu)

    def local(patches: Array) -> Array:
        k = patches.shape[1] - 1
        G = offset_grams(X, patches)[:, 1:, 1:] / ridge
        a = np.linalg.solve(G + np.eye(k), np.ones(k))
        error = np.column_stack([np.ones(len(a)), -a / a.sum(axis=1, keepdims=True)])
        return error[:, :, None] * error[:, None, :]

    return sum_patches(neighbors, local)

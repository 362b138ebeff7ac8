import numpy as np

from lapweave.core.options import Positive
from lapweave.core.registry import regularizer
from lapweave.numerics.arrays import Array, Features, Matrix
from lapweave.numerics.neighbors.search import Neighbors
from lapweave.patches import centered_grams, sum_patches


@regularizer("tcpa")
def patch_alignment(
    X: Features, neighbors: Neighbors, *, mu: Positive | None = None, mu_scale: Positive = 1.0
) -> Matrix:
    """Penalize scores that a ridge regression cannot fit within each patch.

    A patch is a point and its neighbors. With P the centering matrix and G the patch's centered
    Gram matrix, it contributes ``mu P (G + mu I)^-1 P``.
    """
    ridge = mu_scale * (neighbors.scale if mu is None else mu)

    def local(patches: Array) -> Array:
        # The paper inverts a d-by-d matrix; this equal form is only k + 1 wide.
        G = centered_grams(X, patches) / ridge
        identity = np.eye(patches.shape[1])
        P = identity - 1 / len(identity)
        # Adding a constant conditions G along the all-ones vector, which P then projects out.
        G += identity + G[:, :1, :1]
        return P @ np.linalg.inv(G) @ P

    return sum_patches(neighbors, local)

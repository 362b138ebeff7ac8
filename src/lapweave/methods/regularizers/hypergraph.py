"""The normalized hypergraph Laplacian (Zhou, Huang and Schölkopf 2006)."""

import numpy as np

from lapweave.core.registry import regularizer
from lapweave.numerics.arrays import Array, Features, Matrix
from lapweave.numerics.neighbors.search import Neighbors
from lapweave.numerics.weights import normalized_laplacian
from lapweave.patches import sum_patches


@regularizer("hypergraph")
def hypergraph_laplacian(X: Features, neighbors: Neighbors) -> Matrix:
    """Penalize differences within each point's patch: I - Dv^-½ H De⁻¹ Hᵀ Dv^-½."""

    def shared_membership(patches: Array) -> Array:
        count, size = patches.shape
        return np.full((count, size, size), 1 / size)

    # The rows of H De⁻¹ Hᵀ sum to Dv, so this is its normalized Laplacian.
    return normalized_laplacian(sum_patches(neighbors, shared_membership))

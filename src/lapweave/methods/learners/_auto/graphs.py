"""Neighbor graphs whose weights adapt to each point's surroundings."""

import numpy as np
from scipy import sparse

from lapweave.numerics.neighbors.search import Neighbors

ONE_WAY = 0.02
TIE = 1e-9


def fading_weights(
    neighbors: Neighbors, decay: float, *, from_nearest: bool = True, mutual: bool = False
) -> sparse.csr_array:
    """Weights that fall by e^-decay from each point's nearest neighbor to its farthest.

    Measured from the nearest, they keep their contrast in many dimensions, where all distances
    are alike. They end at zero, so it does not matter which of two tied neighbors was kept.
    """
    D = neighbors.distances
    start, end = D[:, :1] * from_nearest, D[:, -1:]
    spread = end - D[:, :1] > TIE * (end + neighbors.scale)
    way = np.divide(D - start, end - start, out=np.zeros_like(D), where=spread)
    weights = np.maximum(np.exp(-decay * way) - np.exp(-decay), 0)
    A = neighbors.edges(weights)
    return (A * A.T).sqrt() + ONE_WAY * (A + A.T) if mutual else A + A.T

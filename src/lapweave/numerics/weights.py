"""Edge weights between neighbors, and the Laplacians made of them."""

import numpy as np
from scipy import sparse

from lapweave._utils.errors import InputError
from lapweave.numerics.neighbors.search import Neighbors

HEAT_OPTIONS = ("t", "t_scale", "self_tuned")
ONE_WAY = 0.02  # the share of its weight that an edge keeps if it is not mutual
EQUAL_DISTANCES = 1e-9


def heat_weights(
    neighbors: Neighbors, t: float | None, t_scale: float, self_tuned: bool
) -> sparse.csr_array:
    """W_ij = exp(-d²/t) where either point is the other's neighbor (Belkin and Niyogi 2003).

    Self-tuned, t is the product of the two points' distances to their k-th neighbors (Zelnik-Manor
    and Perona 2004).
    """
    if neighbors.given is not None:
        return neighbors.given
    if self_tuned:
        if t is not None:
            raise InputError("give `t` or `self_tuned`, not both; `t_scale` widens either")
        radius = np.sqrt(neighbors.distances[:, -1])
        radius[radius == 0] = np.sqrt(neighbors.scale)  # a point among k copies of itself
        bandwidth = radius[:, None] * radius[neighbors.indices]
    else:
        bandwidth = np.array(neighbors.scale if t is None else t)
    weights = np.exp(-neighbors.distances / (t_scale * bandwidth))
    if neighbors.kept is not None:
        weights *= neighbors.kept
    if neighbors.counts is not None:
        weights *= np.sqrt(neighbors.importance[:, None] * neighbors.importance[neighbors.indices])
    W = neighbors.edges(weights)
    return W.maximum(W.T)


def fading_weights(
    neighbors: Neighbors, decay: float, *, from_nearest: bool = True, mutual: bool = False
) -> sparse.csr_array:
    """Weights that fall by e^-decay from each point's nearest neighbor to its farthest.

    Measured from the nearest, they keep their contrast in many dimensions, where all distances
    are alike. They end at zero, so it does not matter which of two tied neighbors was kept.
    """
    D = neighbors.distances
    start, end = D[:, :1] * from_nearest, D[:, -1:]
    differ = end - D[:, :1] > EQUAL_DISTANCES * (end + neighbors.scale)
    relative = np.divide(D - start, end - start, out=np.zeros_like(D), where=differ)
    A = neighbors.edges(np.maximum(np.exp(-decay * relative) - np.exp(-decay), 0))
    return (A * A.T).sqrt() + ONE_WAY * (A + A.T) if mutual else A + A.T


def laplacian(W: sparse.csr_array) -> sparse.csr_array:
    return sparse.diags_array(W.sum(axis=1), format="csr") - W


def normalized_laplacian(W: sparse.csr_array) -> sparse.csr_array:
    """I - D^-½ W D^-½, with an identity row for a point without edges."""
    root = np.sqrt(W.sum(axis=1))
    edges = W.tocoo()
    low, high = np.minimum(*edges.coords), np.maximum(*edges.coords)
    # One root at a time, in the same order for ij and ji: their product can underflow.
    edges.data = edges.data / root[low] / root[high]
    return sparse.eye_array(W.shape[0], format="csr") - edges.tocsr()

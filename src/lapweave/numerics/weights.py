"""Edge weights between neighbors, and the Laplacians made of them."""

import numpy as np
from scipy import sparse

from lapweave._utils.errors import InputError
from lapweave.numerics.neighbors.search import Neighbors

HEAT_OPTIONS = ("t", "t_scale", "self_tuned")


def heat_weights(
    neighbors: Neighbors, t: float | None, t_scale: float, self_tuned: bool
) -> sparse.csr_array:
    """W_ij = exp(-d²/t) where either point is the other's neighbor.

    Self-tuned, t is the product of the two points' distances to their k-th neighbors.
    """
    if neighbors.given is not None:
        return neighbors.given
    if self_tuned:
        if t is not None:
            raise InputError("give `t` or `self_tuned`, not both; `t_scale` widens either")
        reach = np.sqrt(neighbors.distances[:, -1])
        reach[reach == 0] = np.sqrt(neighbors.scale)  # a point among k copies of itself
        bandwidth = reach[:, None] * reach[neighbors.indices]
    else:
        bandwidth = np.array(neighbors.scale if t is None else t)
    weights = np.exp(-neighbors.distances / (t_scale * bandwidth))
    if neighbors.kept is not None:
        weights *= neighbors.kept
    if neighbors.counts is not None:
        weights *= np.sqrt(neighbors.importance[:, None] * neighbors.importance[neighbors.indices])
    W = neighbors.edges(weights)
    return W.maximum(W.T)


def laplacian(W: sparse.csr_array) -> sparse.csr_array:
    return sparse.diags_array(W.sum(axis=1), format="csr") - W


def normalized_laplacian(W: sparse.csr_array) -> sparse.csr_array:
    """I - D^-½ W D^-½, with an identity row for a point without edges."""
    root, edges = np.sqrt(W.sum(axis=1)), W.tocoo()
    low, high = np.minimum(*edges.coords), np.maximum(*edges.coords)
    # One root at a time, in the same order for ij and ji: their product can underflow.
    edges.data = edges.data / root[low] / root[high]
    return sparse.eye_array(W.shape[0], format="csr") - edges.tocsr()

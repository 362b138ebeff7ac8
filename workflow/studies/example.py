"""The new method of the example study. Copy this file, and put your own method in its place."""

import numpy as np
from scipy import sparse

from lapweave import regularizer


@regularizer("shared")
def shared_neighbors(X, neighbors, *, alpha: float = 2.0, sigma: float = 1.0):
    """Trust an edge more if its two ends have many neighbors in common.

    Its weight is exp(-d²/σ²) times the share of common neighbors to the power of `alpha`, where d
    is its length relative to a typical edge. With `alpha` at 0, this is the usual graph Laplacian.
    """
    near = neighbors.edges(np.ones_like(neighbors.distances)) + sparse.eye_array(X.shape[0])
    common = (near @ near.T) / (neighbors.k + 1)
    common.data **= alpha
    W = neighbors.edges(np.exp(-neighbors.distances / (sigma**2 * neighbors.scale))) * common
    return sparse.csgraph.laplacian(W.maximum(W.T))

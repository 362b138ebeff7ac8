import numpy as np
from scipy import sparse

from lapweave.core.registry import regularizer
from lapweave.methods.regularizers._p_embedding import Exponent, Steps, p_laplacian
from lapweave.numerics.arrays import Features, Matrix
from lapweave.numerics.neighbors.search import Neighbors
from lapweave.patches import sum_patches


@regularizer("hplap", dense_up_to=np.inf)
def hypergraph_p_laplacian(
    X: Features, neighbors: Neighbors, *, p: Exponent = 2.5, steps: Steps = 1
) -> Matrix:
    """The p-Laplacian of the graph HHᵀ - Dv, whose weights count the patches two points share."""
    return p_laplacian(X, neighbors, p, steps, _shared_patches)


def _shared_patches(neighbors: Neighbors) -> sparse.csr_array:
    HHt = sum_patches(neighbors, lambda patches: np.ones((*patches.shape, patches.shape[1])))
    return HHt - sparse.diags_array(HHt.diagonal())

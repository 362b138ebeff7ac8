"""The edge weights W of a graph whose matrix is a Laplacian D - W."""

import numpy as np
from scipy import sparse

from lapweave._utils.errors import InputError
from lapweave.core.graph import Graph


def edge_weights(graph: Graph, learner: str, *, signed: bool = False) -> sparse.csr_array:
    """W between the nodes, in units of the strongest edge. `signed` allows negative weights."""
    L = sparse.csr_array(graph.matrix)
    W = sparse.diags_array(L.diagonal(), format="csr") - L
    W.data /= abs(W).max() or 1
    is_balanced = np.abs(L.sum(axis=1)).max() <= 1e-8 * L.diagonal().max()
    if signed and not is_balanced:
        raise InputError(f"{learner} needs a matrix whose rows sum to zero, such as lap or tcpa")
    if not signed and (not is_balanced or W.min() < 0):
        raise InputError(f"{learner} needs a graph Laplacian D - W with W ≥ 0, such as lap")
    return W

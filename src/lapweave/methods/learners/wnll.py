"""The weighted nonlocal Laplacian (Shi, Osher and Zhu 2017)."""

import numpy as np
from scipy import sparse

from lapweave._utils.caching import shared
from lapweave.core.fit import Fit
from lapweave.core.graph import Graph
from lapweave.core.registry import learner
from lapweave.methods.learners._edges import edge_weights
from lapweave.methods.learners.harmonic import LABEL_WEIGHT, transductive_solve
from lapweave.numerics.arrays import Labels
from lapweave.numerics.weights import laplacian


@learner("wnll")
def weighted_nonlocal_laplacian(graph: Graph, y: Labels) -> Fit:
    """Strengthen the labeled points' edges, so that a few labels do not become mere spikes.

    It is `harmonic` on the weights W_ij (w_i + w_j), where w is n/l on labeled points and 1
    elsewhere. So each split has a matrix of its own, and splits cannot share a solve.
    """
    labeled = graph.nodes.sum(y >= 0) > 0
    boost = 1 / labeled.mean()
    w = np.where(labeled, boost, 1)
    W = _weights(graph).copy()
    W.data *= w.repeat(np.diff(W.indptr)) + w[W.indices]
    reweighted = graph.edited_on(graph.nodes, laplacian(W))
    # The labels must hold against edges that are this much stronger.
    return transductive_solve(reweighted, y[None], label_weight=boost * LABEL_WEIGHT)[0]


@shared()
def _weights(graph: Graph) -> sparse.csr_array:
    return edge_weights(graph, "wnll")

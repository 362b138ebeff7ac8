"""A Gaussian field on the first eigenvectors V of the normalized Laplacian.

The field is V a. Its coefficients a have the covariance C = (Λ + τI + VₗᵀVₗ / γ²)⁻¹, where Vₗ are
the labeled nodes' rows and γ is the labels' noise (Miller and Bertozzi 2021).
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse

from lapweave._utils.caching import shared
from lapweave.methods.acquisitions._cells import CELLS, sample_nodes, voronoi_cells
from lapweave.methods.acquisitions._nodes import NodeGraph, Nodes
from lapweave.numerics.arrays import Array
from lapweave.numerics.distances import squared_norms

RIDGE = 1e-4  # τ
SMOOTHING_STEPS = 20

Gain = Callable[[Array, Array], Array]  # from each node's ‖Cv‖² and γ² + vᵀCv, where v is its row


@shared()
def spectrum(graph: NodeGraph, rank: int) -> tuple[Array, Array]:
    """The smallest eigenvalues and their vectors, exact on a graph of up to `CELLS` nodes.

    A larger graph's start as those of its cells, and are refined by subspace iteration.
    """
    roots = sparse.diags_array(np.sqrt(graph.degrees))
    L = sparse.eye_array(roots.shape[0]) - roots.power(-1) @ graph.W @ roots.power(-1)
    centers = sample_nodes(graph.degrees, max(CELLS, rank))
    cells = voronoi_cells(graph, centers, centers[:0])
    basis = roots @ cells @ sparse.diags_array((cells.T @ graph.degrees) ** -0.5)
    first = 0, min(rank, len(centers)) - 1
    values, V = linalg.eigh((basis.T @ L @ basis).toarray(), subset_by_index=first)
    V = basis @ V
    if len(centers) < len(V):
        for _ in range(SMOOTHING_STEPS):
            V -= L @ V / 2
        V = np.linalg.qr(V)[0]
        values, rotation = linalg.eigh(V.T @ (L @ V))
        V = V @ rotation
    return values, V


def greedy_on_spectrum(nodes: Nodes, gain: Gain, rank: int, noise: float) -> Array:
    """The rows to ask. Each choice counts as labeled for the next, by a rank-one update of C."""

    def choose(count: int) -> list[int]:
        values, V = spectrum(nodes.graph, rank)
        labeled = V[nodes.is_labeled] / noise
        C = np.linalg.inv(np.diag(values + RIDGE) + labeled.T @ labeled)
        VC = V @ C
        norms, variances = squared_norms(VC), noise**2 + np.vecdot(VC, V)
        is_open, chosen = nodes.is_open.copy(), []
        for _ in range(count):
            best = int(np.where(is_open, gain(norms.clip(0), variances), -np.inf).argmax())
            update = C @ V[best] / np.sqrt(variances[best])
            along = V @ update
            norms += along * (along * (update @ update) - 2 * (V @ (C @ update)))
            variances -= along**2
            C -= np.outer(update, update)
            is_open[best] = False
            chosen.append(best)
        return chosen

    return nodes.ask(choose)

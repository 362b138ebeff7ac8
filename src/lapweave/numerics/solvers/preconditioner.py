"""The coarse level of a two-level preconditioner, which all splits share.

Jacobi's method moves a label by one edge per step. Adding an exact solve on clusters of nodes, as
in aggregation multigrid, moves it across a large graph at once.
"""

import numpy as np
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.sparse import csgraph
from scipy.spatial.distance import squareform

from lapweave._utils.caching import shared
from lapweave.numerics.arrays import Array, indicator
from lapweave.numerics.solvers.conjugate_gradients import Coarse
from lapweave.numerics.solvers.system import Sources, System

WORTHWHILE_FROM = 10_000


@shared()
def clusters(system: System) -> Array:
    """Grow clusters from random seeds. One more cluster holds the rows that no seed reaches."""
    L, n = system.csr, len(system)
    count = min(int(1.5 * np.sqrt(n)), 1500)
    seeds = np.sort(np.random.default_rng(0).choice(n, count, replace=False))
    # One breadth-first search, from an extra node that is joined to every seed.
    joined = (np.ones(L.nnz + count), np.r_[L.indices, seeds], np.r_[L.indptr, L.nnz + count])
    parent = csgraph.breadth_first_order(sparse.csr_array(joined, (n + 1, n + 1)), n)[1]
    parent[parent < 0] = n
    parent[seeds] = seeds
    while not np.array_equal(parent, grandparent := parent[parent]):
        parent = grandparent
    return _renumbered_for_locality(L, np.searchsorted(seeds, parent[:n]))


def _renumbered_for_locality(L: sparse.csr_array, cluster: Array) -> Array:
    """Number the clusters so that those which share many edges lie close in memory."""
    Z = indicator(cluster)
    links = np.abs((Z.T @ (L @ Z)).toarray())
    tree = hierarchy.linkage(squareform(links.max() - links, checks=False), "average")
    return np.argsort(hierarchy.leaves_list(tree)).astype(np.int32)[cluster]


def coarse_level(system: System, B: Sources, order: Array) -> Coarse:
    """Invert the Galerkin matrix Zᵀ(L + U)Z, where Z marks each row's cluster."""
    if len(system) < WORTHWHILE_FROM:
        return Coarse(np.zeros(0, np.int32), np.zeros((0, 0), np.float32))
    cluster = clusters(system)
    diagonal = system.csr.diagonal()
    Z = indicator(cluster)
    # A label acts on its cluster through its row's edges, like two conductances in series. The
    # mean over the splits stands in for each split's own U.
    conductance = B.label_weight * diagonal / np.maximum(B.label_weight + diagonal, 1e-300)
    mean_u = (B.lookup >= 0).mean(axis=1) * conductance
    A = (Z.T @ (system.csr @ Z)).toarray()
    A += np.diag(Z.T @ (mean_u + system.ridge + 1e-7 * diagonal) + 1e-30)
    return Coarse(cluster[order], np.linalg.inv(A).astype(np.float32))

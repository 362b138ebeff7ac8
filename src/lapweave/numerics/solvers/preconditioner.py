"""A coarse space that all splits share, which carries labels across a large graph at once."""

import numpy as np
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.sparse import csgraph
from scipy.spatial.distance import squareform

from lapweave._utils.caching import shared
from lapweave.numerics.arrays import Array
from lapweave.numerics.solvers.conjugate_gradients import Coarse
from lapweave.numerics.solvers.system import Anchors, System

WORTHWHILE_FROM = 10_000


@shared()
def clusters(system: System) -> Array:
    """Grow clusters from random seeds. One more holds the rows that no seed reaches."""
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
    return _in_touring_order(L, np.searchsorted(seeds, parent[:n]))


def _in_touring_order(L: sparse.csr_array, cluster: Array) -> Array:
    """Number the clusters so that those which share many edges lie close in memory."""
    Z = _membership(cluster)
    links = np.abs((Z.T @ (L @ Z)).toarray())
    tree = hierarchy.linkage(squareform(links.max() - links, checks=False), "average")
    return np.argsort(hierarchy.leaves_list(tree)).astype(np.int32)[cluster]


def _membership(cluster: Array) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(cluster)), cluster, np.arange(len(cluster) + 1)))


def coarse_space(system: System, anchors: Anchors, order: Array) -> Coarse:
    n = len(system)
    if n < WORTHWHILE_FROM:
        return Coarse(np.zeros(0, np.int32), np.zeros((0, 0), np.float32))
    cluster, diagonal = clusters(system), system.csr.diagonal()
    Z = _membership(cluster)
    # An anchor holds its cluster as stiffly as its edges allow; the mean serves every split.
    stiffness = anchors.weight * diagonal / np.maximum(anchors.weight + diagonal, 1e-300)
    held = anchors.at.mean(axis=1) * stiffness
    A = (Z.T @ (system.csr @ Z)).toarray()
    A += np.diag(Z.T @ (held + system.leak + 1e-7 * diagonal) + 1e-30)
    return Coarse(cluster[order], np.linalg.inv(A).astype(np.float32))

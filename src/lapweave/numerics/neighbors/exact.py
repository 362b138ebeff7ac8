"""Exact nearest neighbors.

A k-d tree or single-precision lower bounds give each query a shortlist, which is ranked in double
precision. If a point off the shortlist could still be nearer, the query gets a longer one.
"""

import numpy as np
from scipy import sparse

from lapweave._utils.threads import single_threaded_blas
from lapweave.numerics.arrays import Array, Features, blocks, dense
from lapweave.numerics.compiling import compiled
from lapweave.numerics.distances import TIE, squared_norms
from lapweave.numerics.neighbors.shortlist import shortlist

TREE_DIMENSIONS = 8


def exact_neighbors(
    X: Features, k: int, queries: Features | None = None, ranks: Array | None = None
) -> tuple[Array, Array]:
    """The k nearest rows of X to each query, or to each row of X other than itself.

    Returns their indices and squared distances. Ties go to the lower of `ranks`, or the first row.
    """
    n = X.shape[0]
    ranks = np.arange(n) if ranks is None else ranks
    own = np.arange(n) if queries is None else np.full(queries.shape[0], -1)
    if queries is None:
        queries = X
    else:
        queries = dense(queries) if isinstance(X, np.ndarray) else sparse.csr_array(queries)
    indices, distances = np.empty((len(own), k), np.intp), np.empty((len(own), k))

    def find(rows: Array, pending: Features, width: int) -> None:
        candidates, floor = _candidates(pending, X, width)
        indices[rows], distances[rows] = ranked(pending, X, ranks, candidates, own[rows], k)
        unproven = rows[distances[rows, -1] * (1 + 2 * TIE) >= floor]
        for part in blocks(len(unproven), 8 * width):
            find(unproven[part], queries[unproven[part]], 8 * width)

    if k:
        find(np.arange(len(own)), queries, k + 4 + k // 8)
    return indices, distances


def _candidates(queries: Features, X: Features, width: int) -> tuple[Array, Array]:
    """`width` rows for each query, and a distance that no other row is nearer than."""
    m, n = queries.shape[0], X.shape[0]
    if width >= n:
        return np.tile(np.arange(n, dtype=np.int32), (m, 1)), np.full(m, np.inf)
    if isinstance(X, np.ndarray) and X.shape[1] <= TREE_DIMENSIONS:
        from scipy.spatial import KDTree

        lengths, indices = KDTree(X).query(queries, width)
        return indices.astype(np.int32), lengths[:, -1] ** 2
    with single_threaded_blas(m * n):
        return shortlist(queries, X, width)


def ranked(
    queries: Features, X: Features, ranks: Array, candidates: Array, own: Array, k: int
) -> tuple[Array, Array]:
    """Keep each query's k nearest candidates but `own`, with ties to the lower of `ranks`."""
    indices, distances = np.empty((len(own), k), np.intp), np.empty((len(own), k))
    for part in blocks(len(own), 8 * candidates.shape[1]):
        J = candidates[part]
        D = _distances(queries[part], X, J)
        D[own[part, None] == J] = np.inf
        order = np.argsort(D, axis=1)
        J, D = np.take_along_axis(J, order, 1), np.take_along_axis(D, order, 1)
        # Distances that differ only by rounding share a level.
        level = np.zeros(D.shape, np.int64)
        np.cumsum(D[:, 1:] > D[:, :-1] * (1 + TIE), axis=1, out=level[:, 1:])
        order = np.argsort(level * X.shape[0] + ranks[J], axis=1)[:, :k]
        indices[part], distances[part] = np.take_along_axis(J, order, 1), D[:, :k]
    return indices, distances


def _distances(queries: Features, X: Features, candidates: Array) -> Array:
    if isinstance(X, np.ndarray):
        return _dense_distances(queries, X, candidates)
    return np.column_stack([squared_norms(queries - X[column]) for column in candidates.T])


@compiled(fastmath={"reassoc", "contract"})
def _dense_distances(queries: Array, X: Array, candidates: Array) -> Array:
    D = np.empty(candidates.shape)
    for i in range(len(queries)):
        for slot, j in enumerate(candidates[i]):
            total = 0.0
            for column in range(X.shape[1]):
                total += (queries[i, column] - X[j, column]) ** 2
            D[i, slot] = total
    return D

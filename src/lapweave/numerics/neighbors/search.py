"""Each point's nearest neighbors, as regularizers receive them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from lapweave._utils import disk_cache
from lapweave._utils.errors import InputError
from lapweave._utils.memory import require_memory
from lapweave.numerics.arrays import Array, Features, ReadOnlyArrays
from lapweave.numerics.copies import Copies

DEFAULT_K = 10
APPROXIMATE_FROM = 100_000


@dataclass(frozen=True, eq=False)
class Neighbors(ReadOnlyArrays):
    """Each point's k nearest neighbors: what a regularizer is given beside the features.

    The n points are the dataset's distinct rows. All arrays are read-only.

    Attributes
    ----------
    indices : ndarray of int of shape (n, k)
        Each point's neighbors, nearest first, and never the point itself.
    distances : ndarray of shape (n, k)
        The squared distances to them.
    k : int
        The number of neighbors per point.
    scale : float
        The mean of `distances`, or 1 if all are zero. Default bandwidths and ridges follow it.
    kept : ndarray of bool of shape (n, k), default None
        With the option `mutual`, which of the neighbors have the point as a neighbor too.
    given : csr_array of shape (n, n), default None
        The edge weights of a user's graph, if the regularizer has `takes_graph`. k is then 0.
    counts : ndarray of int of shape (n,), default None
        If rows repeat, how many rows each point stands for.
    cache : dict, default {}
        A place for work that a regularizer reuses across values of its options.

    Examples
    --------
    >>> import numpy as np
    >>> from lapweave.numerics.neighbors.search import search
    >>> neighbors = search(np.array([[0.0], [1.0], [3.0]]), k=1)
    >>> neighbors.indices.ravel()
    array([1, 0, 1])
    >>> neighbors.scale
    2.0
    >>> neighbors.edges(neighbors.distances).toarray()
    array([[0., 1., 0.],
           [1., 0., 0.],
           [0., 4., 0.]])
    """

    indices: Array
    distances: Array
    kept: Array | None = None
    given: sparse.csr_array | None = None
    cache: dict[Any, Any] = field(default_factory=dict)
    counts: Array | None = None

    @property
    def k(self) -> int:
        return int(self.indices.shape[1])

    @property
    def scale(self) -> float:
        return float(self.distances.mean()) or 1.0

    @property
    def importance(self) -> Array:
        """Each point's weight in a regularizer: the square root of its count, with a mean of 1.

        Counts show where the data is dense, but as weights they would let a few common rows
        dominate.
        """
        roots = np.ones(len(self.indices)) if self.counts is None else np.sqrt(self.counts)
        return roots / roots.mean()

    def first(self, k: int) -> "Neighbors":
        """Only the nearest k neighbors of each point."""
        return Neighbors(self.indices[:, :k], self.distances[:, :k], counts=self.counts)

    def mutual(self) -> "Neighbors":
        """Keep a neighbor only if the point is its neighbor too."""
        n = len(self.indices)
        rows = np.arange(n)[:, None]
        kept = np.isin(rows * n + self.indices, self.indices * n + rows)
        return Neighbors(self.indices, self.distances, kept, counts=self.counts)

    def edges(self, weights: Array) -> sparse.csr_array:
        """The (n, n) directed graph from each point to its neighbors, with these (n, k) weights."""
        n = len(self.indices)
        index_type = sparse.get_index_dtype(maxval=n * self.k)
        starts = np.arange(n + 1, dtype=index_type) * self.k
        columns = self.indices.astype(index_type).ravel()
        W = sparse.csr_array((weights.flatten(), columns, starts), (n, n))
        W.sort_indices()
        return W

    def patches_by_size(self) -> Iterator[Array]:
        """The patches, each a point and then its neighbors, as one array per size of patch."""
        patches = np.column_stack([np.arange(len(self.indices)), self.indices])
        if self.kept is None:
            yield patches
            return
        kept = np.column_stack([np.ones(len(patches), bool), self.kept])
        sizes = kept.sum(axis=1)
        for size in np.unique(sizes):
            yield patches[sizes == size][kept[sizes == size]].reshape(-1, size)


def checked_k(k: int | None, n: int) -> int:
    if n < 2:
        raise InputError("neighbors need at least two points; got 1 sample")
    if k is None:
        return min(DEFAULT_K, n - 1)
    if not isinstance(k, int | np.integer) or not 0 < k < n:
        raise InputError(f"k must be a whole number from 1 to {n - 1} for {n} points; got {k}")
    return int(k)


def is_approximate(X: Features | None, exact: bool) -> bool:
    """Whether the search is approximate. In few dimensions a k-d tree is exact and as fast."""
    return not exact and isinstance(X, np.ndarray) and len(X) >= APPROXIMATE_FROM and X.shape[1] > 8


def search(X: Features, k: int, exact: bool = True) -> Neighbors:
    """Each row's k nearest other rows. Ties go to the lexicographically first row."""
    indices, distances = disk_cache.kept(lambda: _search(X, k, exact), "neighbors", X, k, exact)
    return Neighbors(indices, distances)


def _search(X: Features, k: int, exact: bool) -> tuple[Array, Array]:
    # Imported here because a job that reads stored neighbors need not load numba.
    from lapweave.numerics.neighbors.approximate import approximate_neighbors
    from lapweave.numerics.neighbors.exact import exact_neighbors

    copies = Copies.of(X)
    if not (approximate := is_approximate(X, exact)):
        require_memory(48 * X.shape[0] * k, f"{k:,} neighbors of {X.shape[0]:,} points", "lower k")
        if not copies.found:
            return exact_neighbors(X, k, ranks=copies.index)
    # Sorted by content, the rows give the same random samples however the file is sorted.
    find = approximate_neighbors if approximate else exact_neighbors
    indices, distances = find(X[copies.first], min(k, len(copies) - 1))
    return copies.neighbors_of_rows(indices, distances, k)


def search_within(X: Features, k: int, groups: Array) -> Neighbors:
    """Search each point's own group only."""
    indices, distances = np.empty((len(groups), k), np.intp), np.empty((len(groups), k))
    for group in np.unique(groups):
        rows = np.flatnonzero(groups == group)
        found = search(X[rows], checked_k(k, len(rows)))
        indices[rows], distances[rows] = rows[found.indices], found.distances
    return Neighbors(indices, distances)

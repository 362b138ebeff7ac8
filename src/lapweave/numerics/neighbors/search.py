"""Each point's nearest neighbors, as regularizers receive them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from lapweave._utils.errors import InputError
from lapweave.numerics.arrays import Array, Features, read_only

DEFAULT_K = 10
APPROXIMATE_FROM = 100_000


@dataclass(frozen=True, eq=False)
class Neighbors:
    indices: Array  # n by k, nearest first, never the point itself
    distances: Array  # squared
    kept: Array | None = None  # where only some count, which ones
    given: sparse.csr_array | None = None  # a user's own edge weights, in place of a search
    work: dict[Any, Any] = field(default_factory=dict)  # what a regularizer shares across options
    counts: Array | None = None  # where rows repeat, how many each point stands for

    def __post_init__(self) -> None:
        for name in ("indices", "distances", "kept", "given", "counts"):
            object.__setattr__(self, name, read_only(getattr(self, name)))

    @property
    def k(self) -> int:
        return int(self.indices.shape[1])

    @property
    def scale(self) -> float:
        """The mean squared distance to a neighbor, which default bandwidths and ridges follow."""
        return float(self.distances.mean()) or 1.0

    @property
    def importance(self) -> Array:
        """Each point's weight in a regularizer: the root of its count, scaled to a mean of 1.

        Counts show where the data is dense, but in full they let a few common rows decide all.
        """
        roots = np.ones(len(self.indices)) if self.counts is None else np.sqrt(self.counts)
        return roots / roots.mean()

    def first(self, k: int) -> "Neighbors":
        return Neighbors(self.indices[:, :k], self.distances[:, :k], counts=self.counts)

    def mutual(self) -> "Neighbors":
        """Keep a neighbor only if the point is its neighbor too."""
        n = len(self.indices)
        rows = np.arange(n)[:, None]
        kept = np.isin(rows * n + self.indices, self.indices * n + rows)
        return Neighbors(self.indices, self.distances, kept, counts=self.counts)

    def edges(self, weights: Array) -> sparse.csr_array:
        """The directed graph from each point to its neighbors, with these n by k weights."""
        n = len(self.indices)
        index_type = sparse.get_index_dtype(maxval=n * self.k)
        columns, starts = (
            self.indices.astype(index_type),
            np.arange(n + 1, dtype=index_type) * self.k,
        )
        W = sparse.csr_array((weights.flatten(), columns.ravel(), starts), (n, n))
        W.sort_indices()
        return W

    def with_self(self) -> Array:
        """The patches: each point, then its neighbors."""
        if self.kept is not None:
            raise InputError("mutual patches differ in size; build the matrix with `sum_patches`")
        return next(self.patches_by_size())

    def patches_by_size(self) -> Iterator[Array]:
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
    """Whether the search gives up exactness; in few dimensions a tree is exact and fast."""
    return not exact and isinstance(X, np.ndarray) and len(X) >= APPROXIMATE_FROM and X.shape[1] > 8


def search(X: Features, k: int, exact: bool = True) -> Neighbors:
    # Imported here because a job that reads stored neighbors need not load numba.
    from lapweave.numerics.neighbors.approximate import approximate_neighbors
    from lapweave.numerics.neighbors.exact import exact_neighbors

    return Neighbors(
        *(approximate_neighbors if is_approximate(X, exact) else exact_neighbors)(X, k)
    )


def search_within(X: Features, k: int, groups: Array) -> Neighbors:
    """Search each point's own group only."""
    indices, distances = np.empty((len(groups), k), np.intp), np.empty((len(groups), k))
    for group in np.unique(groups):
        rows = np.flatnonzero(groups == group)
        found = search(X[rows], checked_k(k, len(rows)))
        indices[rows], distances[rows] = rows[found.indices], found.distances
    return Neighbors(indices, distances)

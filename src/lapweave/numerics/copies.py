"""Which rows are copies of each other, and an order of the rows that depends on content alone.

Files are often sorted by class, so anything that is settled by a row's position can leak labels.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lapweave.numerics.arrays import BLOCK_VALUES, Array, Features, Labels, read_only

Keys = Callable[[Array, int, int], Array]  # some rows' sort keys, from one place up to another


@dataclass(frozen=True, eq=False)
class Copies:
    """`X[first]` holds each distinct row once, and `X[first][index]` is X again."""

    first: Array  # for each distinct row, one of the rows that equal it
    index: Array  # for each row, its place among the distinct rows
    counts: Array  # for each distinct row, how many rows equal it

    @classmethod
    def of(cls, X: Features) -> "Copies":
        """In lexicographic order, which a positive factor or a shift of the features preserves."""
        if isinstance(X, np.ndarray):
            ranks = _ranks(lambda rows, start, stop: X[rows, start:stop], *X.shape)
        else:
            ranks = _ranks(_sparse_keys(X), X.shape[0], int(np.diff(X.indptr).max()))
        return cls.by(ranks)

    @classmethod
    def by(cls, values: Array) -> "Copies":
        """Rows with equal values are copies, and the values give the order."""
        found = np.unique(values, return_index=True, return_inverse=True, return_counts=True)
        return cls(*map(read_only, found[1:]))

    @classmethod
    def none(cls, n: int) -> "Copies":
        """Each of n rows by itself, and in its place."""
        rows = read_only(np.arange(n))
        return cls(rows, rows, read_only(np.ones(n, np.intp)))

    def __len__(self) -> int:
        return len(self.first)

    @property
    def found(self) -> bool:
        """Whether any row has a copy."""
        return len(self.first) < len(self.index)

    def split_by(self, values: Array) -> "Copies":
        """Tell apart, and put in order, the copies whose values differ."""
        return Copies.of(np.column_stack([self.index, values]))

    def once(self, values: Features) -> Features:
        """One row of `values` for each set of copies. Without copies, they keep their order."""
        return values[self.first] if self.found else values

    def spread(self, values: Array) -> Array:
        """The inverse of `once`."""
        return values[self.index] if self.found else values

    def sum(self, values: Array) -> Array:
        """The sum of the rows of `values` over each set of copies."""
        n = len(self.index)
        return sparse.csc_array((np.ones(n), self.index, np.arange(n + 1))) @ values

    def mean(self, values: Array) -> Array:
        return self.sum(values) / self.counts[:, None]

    def neighbors_of_rows(
        self, indices: Array, distances: Array, k: int, of_queries: bool = False
    ) -> tuple[Array, Array]:
        """Turn lists of the nearest distinct rows into lists of the k nearest rows.

        A row's own copies come first. Copies take turns in the lists, so that none becomes a hub.
        """
        members = np.lexsort([shuffled_positions(len(self.index)), self.index])
        starts = np.cumsum(self.counts) - self.counts
        sizes = self.counts[indices]
        if of_queries:
            asking = turn = np.arange(len(indices))
        else:
            asking, turn = self.index, np.argsort(members) - starts[self.index] + 1
            indices = np.column_stack([np.arange(len(self)), indices])
            distances = np.column_stack([np.zeros(len(self)), distances])
            sizes = np.column_stack([self.counts - 1, sizes])
        ends = np.minimum(np.cumsum(sizes, axis=1), k)
        taken = np.diff(ends, axis=1, prepend=0)

        def per_row(values: Array) -> Array:
            return np.repeat(values.ravel(), taken.ravel()).reshape(-1, k)[asking]

        near, places = per_row(indices), np.arange(k) - per_row(ends - taken) + turn[:, None]
        return members[starts[near] + places % self.counts[near]], per_row(distances)


def class_ranks(y: Labels, ranks: Array) -> Array:
    """Each class's place in an order that follows its points' `ranks`, and not its name."""
    members = [np.sort(ranks[y == label]).tolist() for label in range(y.max() + 1)]
    return np.argsort(sorted(range(len(members)), key=members.__getitem__))


def shuffled_positions(n: int) -> Array:
    """The last resort among rows that nothing tells apart: unrelated to how a file is sorted."""
    return np.random.default_rng(0).permutation(n)


def _ranks(keys: Keys, n: int, width: int) -> Array:
    """How many rows sort before each. Only rows that are still tied have further keys read."""
    ranks, tied, start = np.zeros(n, np.intp), np.arange(n), 0
    while len(tied) and start < width:
        stop = min(width, start + max(1, min(start, BLOCK_VALUES // len(tied))))
        block, before = keys(tied, start, stop), ranks[tied]
        telling = (block[1:] != block[:-1])[before[1:] == before[:-1]].any(axis=0)
        start = stop
        if not telling.any():
            continue
        block = block[:, telling]
        order = np.lexsort([*block.T[::-1], before])
        tied, block = tied[order], block[order]
        old_run = np.r_[True, before[1:] != before[:-1]]
        new_run = old_run | np.r_[True, (block[1:] != block[:-1]).any(axis=1)]
        ranks[tied] = before + _run_starts(new_run) - _run_starts(old_run)
        tied = tied[~(new_run & np.r_[new_run[1:], True])]
    return ranks


def _run_starts(begins: Array) -> Array:
    return np.maximum.accumulate(np.arange(len(begins)) * begins)


def _sparse_keys(X: sparse.csr_array) -> Keys:
    """Two keys per non-zero entry, which sort the rows as their dense forms would sort."""
    X = X.copy()
    X.sum_duplicates()
    X.eliminate_zeros()
    # An entry in an earlier column outweighs all later ones, in the direction of its sign.
    entries = np.column_stack([np.sign(X.data) * (X.shape[1] - X.indices), X.data])
    entries = np.vstack([entries, [0, 0]])

    def keys(rows: Array, start: int, stop: int) -> Array:
        places = X.indptr[rows, None] + np.arange(start, stop)
        return entries[np.where(places < X.indptr[rows + 1, None], places, -1)].reshape(
            len(rows), -1
        )

    return keys

"""Which rows are copies of each other, and an order of the rows that depends on content alone.

Files are often sorted by class, so anything that is settled by a row's position can leak labels.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lapweave.arrays import BLOCK_VALUES, Array, Features, read_only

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

    def __len__(self) -> int:
        return len(self.first)

    @property
    def found(self) -> bool:
        """Whether any row has a copy."""
        return len(self.first) < len(self.index)

    def split_by(self, values: Array) -> "Copies":
        """Tell apart, and put in order, the copies whose values differ."""
        return Copies.of(np.column_stack([self.index, values]))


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

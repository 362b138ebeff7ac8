"""Which rows are copies of each other, and an order of the rows that depends on content alone.

Files are often sorted by class, so anything that is settled by a row's position can leak labels.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lapweave._utils.memory import require_memory
from lapweave.numerics import arrays
from lapweave.numerics.arrays import Array, Features, Labels, Matrix, ReadOnlyArrays

Keys = Callable[[Array, int, int], Array]  # some rows' sort keys, from one place up to another


@dataclass(frozen=True, eq=False)
class Copies(ReadOnlyArrays):
    """`X[first]` holds each distinct row once, and `X[first][index]` is X again."""

    first: Array  # for each distinct row, one of the rows that equal it
    index: Array  # for each row, its place among the distinct rows
    counts: Array  # for each distinct row, how many rows equal it

    @classmethod
    def of(cls, X: Features) -> "Copies":
        """Group X's equal rows, in lexicographic order, which rescaling and shifting preserve."""
        if isinstance(X, np.ndarray):
            ranks = _ranks(lambda rows, start, stop: X[rows, start:stop], *X.shape)
        else:
            ranks = _ranks(_sparse_keys(X), X.shape[0], int(np.diff(X.indptr).max()))
        return cls.by(ranks)

    @classmethod
    def by(cls, values: Array) -> "Copies":
        """Rows with equal values are copies, and the values give the order."""
        found = np.unique(values, return_index=True, return_inverse=True, return_counts=True)
        return cls(*found[1:])

    @classmethod
    def none(cls, n: int) -> "Copies":
        """n rows that all count as distinct, in their own order."""
        return cls(np.arange(n), np.arange(n), np.ones(n, np.intp))

    def __len__(self) -> int:
        return len(self.first)

    @property
    def found(self) -> bool:
        """Whether any row has a copy."""
        return len(self.first) < len(self.index)

    def split_by(self, values: Array) -> "Copies":
        """Separate the copies whose `values` differ, and order them by those."""
        return Copies.of(np.column_stack([self.index, values]))

    def once(self, values: Features) -> Features:
        """One row of `values` for each set of copies. Without copies, they keep their order."""
        return values[self.first] if self.found else values

    def spread(self, values: Array) -> Array:
        """The inverse of `once`."""
        return values[self.index] if self.found else values

    def sum(self, values: Array) -> Array:
        """The sum of the rows of `values` over each set of copies."""
        return arrays.indicator(self.index).T @ values

    def mean(self, values: Array) -> Array:
        return self.sum(values) / self.counts[:, None]

    def neighbors_of_rows(self, indices: Array, distances: Array, k: int) -> tuple[Array, Array]:
        """Turn each distinct row's nearest distinct rows into each row's k nearest rows.

        A row's own copies come first. Copies take turns in the lists, so that none becomes a hub.
        """
        if not self.found:
            return self.first[indices[self.index, :k]], distances[self.index, :k]
        grouped = np.lexsort([shuffled_positions(len(self.index)), self.index])
        starts = np.cumsum(self.counts) - self.counts
        turn = np.argsort(grouped) - starts[self.index] + 1
        sizes = np.column_stack([self.counts - 1, self.counts[indices]])
        ends = np.minimum(np.cumsum(sizes, axis=1), k)
        taken = np.diff(ends, axis=1, prepend=0)

        def per_row(values: Array) -> Array:
            return np.repeat(values.ravel(), taken.ravel()).reshape(-1, k)[self.index]

        near = per_row(np.column_stack([np.arange(len(self)), indices]))
        places = np.arange(k) - per_row(ends - taken) + turn[:, None]
        distances = per_row(np.column_stack([np.zeros(len(self)), distances]))
        return grouped[starts[near] + places % self.counts[near]], distances


def expand_to_copies(L: Matrix, index: Array, stiffness: float = 100) -> Matrix:
    """Turn a matrix on the distinct rows into one on all rows; row i is a copy of `index[i]`.

    Its quadratic form is L's on the copies' mean scores, plus each copy's squared distance from
    that mean, times `stiffness` times L's diagonal. All copies are treated alike, and a Laplacian
    remains one.
    """
    if np.array_equal(index, np.arange(L.shape[0])):
        return L
    counts = np.bincount(index).astype(float)
    entries = counts @ ((L != 0) @ counts + counts) if sparse.issparse(L) else len(index) ** 2
    what = f"a matrix on all {len(index):,} points, {len(counts):,} of them distinct,"
    require_memory(36 * entries, what, "use a built-in learner, or remove the repeated rows")
    diagonal = L.diagonal()
    coupling = stiffness * np.where(diagonal > 0, diagonal, diagonal.mean() or 1) * (counts > 1)
    if isinstance(L, np.ndarray):
        between = L / np.outer(counts, counts)
    else:
        between = L.tocoo(copy=True)
        between.data /= counts[between.row] * counts[between.col]
        between = between.tocsr()
    between = between - sparse.diags_array(coupling / counts)
    return between[index][:, index] + sparse.diags_array(coupling[index])


def class_ranks(y: Labels, ranks: Array) -> Array:
    """Each class's place in an order that follows its points' `ranks`, and not its name."""
    by_class = [np.sort(ranks[y == label]).tolist() for label in range(y.max() + 1)]
    return np.argsort(sorted(range(len(by_class)), key=by_class.__getitem__))


def shuffled_positions(n: int) -> Array:
    """A fixed random order, to break remaining ties regardless of how a file is sorted."""
    return np.random.default_rng(0).permutation(n)


def _ranks(keys: Keys, n: int, width: int) -> Array:
    """Count the rows that sort before each, reading further keys only for rows still tied."""
    ranks, tied = np.zeros(n, np.intp), np.arange(n)
    start = 0
    while len(tied) and start < width:
        stop = min(width, start + max(1, min(start, arrays.BLOCK_VALUES // len(tied))))
        block, before = keys(tied, start, stop), ranks[tied]
        differs = (block[1:] != block[:-1])[before[1:] == before[:-1]].any(axis=0)
        start = stop
        if not differs.any():
            continue
        block = block[:, differs]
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
        places[places >= X.indptr[rows + 1, None]] = -1  # past a row's end, the zero keys
        return entries[places].reshape(len(rows), -1)

    return keys

"""Shortlisting neighbors by single-precision lower bounds on their distances."""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from lapweave._utils.progress import progress
from lapweave._utils.threads import in_threads, thread_count
from lapweave.numerics.arrays import Array, Features
from lapweave.numerics.compiling import compiled
from lapweave.numerics.distances import squared_norms, total_variance
from lapweave.numerics.simd import WIDTH, below, load, splat

TILE = 384
LARGEST = 1e14  # its squares can be summed in single precision
SMALLEST = 1e-30  # a bound below it may have lost its digits to underflow


class Bounds:
    """Lower bounds on squared distances from queries to points, a tile at a time.

    The norms are shrunk by the worst rounding error, so a bound never exceeds the true distance.
    """

    def __init__(self, queries: Features, points: Features) -> None:
        self.unit = total_variance(points)
        self.is_dense = isinstance(points, np.ndarray)
        terms = points.shape[1] if isinstance(points, np.ndarray) else np.diff(points.indptr).max()
        self._shrink = 1 - 2 * (terms + 8) * float(np.finfo(np.float32).eps)
        self._center = points.mean(axis=0) if self.is_dense else 0
        B, b = self._scaled(points)
        A, a = (B, b) if queries is points else self._scaled(queries)
        if self.is_dense:  # with two more columns, one product gives the whole bound
            A = np.column_stack([A, a, np.ones_like(a)])
            B = np.column_stack([-2 * B, np.ones_like(b), b])
        self._A, self._B, self._a, self._b = A, B, a, b

    def _scaled(self, X: Features) -> tuple[Any, Array]:
        X = (X - self._center) / np.sqrt(self.unit)
        values = X if isinstance(X, np.ndarray) else X.data
        np.clip(values, -LARGEST, LARGEST, out=values)  # which lengthens no distance
        return X.astype(np.float32), (self._shrink * squared_norms(X)).astype(np.float32)

    def floor(self, bounds: Array) -> Array:
        """Convert bounds from `tile` to the features' own units."""
        return (bounds.astype(float) - SMALLEST) * self.unit

    def tile(self, rows: slice | Array, columns: slice) -> Array:
        product = self._A[rows] @ self._B[columns].T
        if self.is_dense:
            return product
        return self._a[rows, None] + self._b[columns] - 2 * product.toarray(order="C")


class Shortlists(NamedTuple):
    """For each query, a max-heap of the smallest bounds offered so far."""

    bounds: Array
    indices: Array
    worst: Array  # the top of each heap, contiguous for SIMD comparisons

    @classmethod
    def empty(cls, queries: int, width: int) -> "Shortlists":
        bounds = np.full((queries, width), np.inf, np.float32)
        return cls(bounds, np.zeros(bounds.shape, np.int32), bounds[:, 0].copy())


def shortlist(queries: Features, points: Features, width: int) -> tuple[Array, Array]:
    """Return `width` candidates per query, and a distance that no other point is nearer than."""
    m, n = queries.shape[0], points.shape[0]
    bounds = Bounds(queries, points)
    lists = Shortlists.empty(m, width)
    step = TILE if bounds.is_dense else 8 * TILE
    # Among the points themselves a tile serves its rows and its columns, which halves the work.
    mirrored = queries is points

    def visit(corners: list[tuple[int, int]]) -> None:
        for top, left in corners:
            tile = bounds.tile(slice(top, top + step), slice(left, left + step))
            offer(lists, tile, np.arange(top, top + len(tile)), left, mirrored and top != left)

    tops, lefts = range(0, m, step), range(0, n, step)
    for turn in progress(range(len(lefts)), "neighbors"):
        # No block of rows appears twice in a turn, so threads never share a heap.
        corners = [(top, lefts[(turn - i) % len(lefts)]) for i, top in enumerate(tops)]
        corners = [(top, left) for top, left in corners if top <= left or not mirrored]
        shares = min(thread_count(), 1 + len(corners) // 16)
        in_threads(visit, [corners[i::shares] for i in range(shares)])
    nearest_first = np.take_along_axis(lists.indices, lists.bounds.argsort(axis=1), axis=1)
    return nearest_first, bounds.floor(lists.worst)


@compiled(nogil=True)
def offer(lists: Shortlists, tile: Array, rows: Array, first: int, mirrored: bool) -> None:
    """Push a tile's bounds, whose columns start at `first`, onto the heaps of its `rows`.

    If `mirrored`, push them onto the heaps of its columns too.
    """
    bounds, indices, worst = lists
    columns = tile.shape[1]
    for r, i in enumerate(rows):
        for start in range(0, columns, WIDTH):
            if start + WIDTH <= columns:
                values = load(tile, r * columns + start)
                hits = np.int64(below(values, splat(worst[i])))
                if mirrored:
                    hits |= below(values, load(worst, first + start))
            else:
                hits = (1 << (columns - start)) - 1
            while hits:
                c = start + trailing_zeros(hits)
                hits &= hits - 1
                value, j = tile[r, c], first + c
                if value < worst[i]:
                    worst[i] = _replace_worst(bounds, indices, i, value, j)
                if mirrored and value < worst[j]:
                    worst[j] = _replace_worst(bounds, indices, j, value, i)


@compiled(inline="always")
def _replace_worst(bounds: Array, indices: Array, row: int, value: float, index: int) -> float:
    width, slot = bounds.shape[1], 0
    while 2 * slot + 1 < width:
        child = 2 * slot + 1
        child += bounds[row, min(child + 1, width - 1)] > bounds[row, child]
        if bounds[row, child] <= value:
            break
        bounds[row, slot], indices[row, slot] = bounds[row, child], indices[row, child]
        slot = child
    bounds[row, slot], indices[row, slot] = value, index
    return bounds[row, 0]

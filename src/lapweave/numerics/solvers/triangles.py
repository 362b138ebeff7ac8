"""A symmetric matrix's off-diagonal entries, laid out for products with SIMD vectors."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from lapweave.numerics.arrays import Array, read_only
from lapweave.numerics.compiling import compiled, inlined
from lapweave.numerics.simd import load, prefetch, splat_like

AHEAD = 64  # entries, which take about as long as a fetch from memory


class Triangle(NamedTuple):
    """The entries on one side of the diagonal, in CSR form, each row padded to an even length."""

    starts: Array
    columns: Array
    values: Array


class Triangles(NamedTuple):
    lower: Triangle
    upper: Triangle

    @classmethod
    def of(cls, L: sparse.csr_array, order: Array) -> "Triangles":
        """With L's rows and columns put in this order."""
        starts, columns, values = _split(*csr_parts(L), order)
        ends = starts[:, -1]
        return cls(
            *(Triangle(starts[i], columns[i, : ends[i]], values[i, : ends[i]]) for i in (0, 1))
        )

    def in_single_precision(self) -> "Triangles":
        with np.errstate(over="ignore"):  # such a system will not converge
            return Triangles(*(T._replace(values=T.values.astype(np.float32)) for T in self))


def csr_parts(L: sparse.csr_array) -> tuple[Array, Array, Array]:
    """L's arrays in fixed types, so that a function of them is compiled only once."""
    indices = L.indices.astype(np.int32, copy=False).view(np.uint32)
    return read_only(L.indptr.astype(np.int64)), read_only(indices), read_only(L.data)


@compiled()
def _split(indptr: Array, indices: Array, data: Array, order: Array) -> tuple[Array, Array, Array]:
    n = len(order)
    place = np.empty(n, np.uint32)
    for row, i in enumerate(order):
        place[i] = row
    room = 2, len(data) + n + 1  # only the pages that are written to take memory
    columns, values = np.empty(room, np.uint32), np.empty(room)
    starts = np.empty((2, n + 1), np.uint64)
    low = high = starts[0, 0] = starts[1, 0] = 0
    for row, i in enumerate(order):
        for entry in range(indptr[i], indptr[i + 1]):
            # Writing to both triangles, and advancing in one, spares an unpredictable branch.
            column = place[indices[entry]]
            columns[0, low] = columns[1, high] = column
            values[0, low] = values[1, high] = data[entry]
            low += column < row
            high += column > row
        columns[0, low] = columns[1, high] = row
        values[0, low] = values[1, high] = 0
        low += low % 2
        high += high % 2
        starts[0, row + 1], starts[1, row + 1] = low, high
    return starts, columns, values


@inlined
def row_product(T: Triangle, V: Array, row: int, ahead: int = AHEAD) -> Any:
    """One row of T times V, which has a SIMD vector for each column.

    It also fetches the vectors for the entries so far `ahead`, which is negative going backward.
    """
    values, columns = T.values, T.columns
    even = odd = splat_like(V, 0)
    one, two = np.uint64(1), np.uint64(2)
    # Unsigned, which spares a test for negative indices.
    e, end = T.starts[np.uint64(row)], T.starts[np.uint64(row) + one]
    last = np.uint64(len(columns) - 2)
    while e < end:
        later = min(e + np.uint64(ahead), last)
        prefetch(V, columns[later])
        prefetch(V, columns[later + one])
        even += splat_like(V, values[e]) * load(V, columns[e])
        odd += splat_like(V, values[e + one]) * load(V, columns[e + one])
        e += two
    return even + odd


def product(T: Triangle, v: Array) -> Array:
    """T times a plain vector."""
    parts = T.values, T.columns.view(np.int32), T.starts.astype(np.int32)
    return sparse.csr_array(parts, (len(v), len(v))) @ v

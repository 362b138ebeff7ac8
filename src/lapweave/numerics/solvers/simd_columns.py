"""Copying up to 32 columns of scores into the lanes of the solver's SIMD vectors, and back."""

import numpy as np

from lapweave.numerics.arrays import Array
from lapweave.numerics.compiling import compiled
from lapweave.numerics.simd import WIDTH, splat, store
from lapweave.numerics.solvers.conjugate_gradients import Packed
from lapweave.numerics.solvers.system import Sources


@compiled(nogil=True)
def load_sources(order: Array, B: Sources, columns: Array, R: Array, bits: Array) -> None:
    """Fill R with the columns' right-hand sides, and `bits` with where the label weight is."""
    lookup, table, label_weight = B
    splits, classes = columns // table.shape[1], (columns % table.shape[1]).astype(np.uint64)
    # The columns are sorted, so each split has one run of lanes.
    runs = np.searchsorted(splits, np.arange(splits[0], splits[-1] + 2))
    for row, i in enumerate(order):
        store(R, row * WIDTH, splat(0))
        flags = 0
        for run in range(len(runs) - 1):
            split, first, last = splits[0] + run, runs[run], runs[run + 1]
            if lookup[i, split] >= 0:
                flags |= (1 << last) - (1 << first)
                source, at = np.uint64(lookup[i, split]), np.uint64(row * WIDTH)
                for lane in range(np.uint64(first), np.uint64(last)):
                    R[at + lane] = table[source, classes[lane]]
        bits[row] = flags if label_weight else 0


@compiled(nogil=True, fastmath={"contract"})
def load_residuals(
    A: Packed, diagonals: Array, bits: Array, B: Sources, columns: Array, F: Array, work: Array
) -> None:
    """Fill `work[0]` with the residuals of the columns of F, computed in double precision."""
    lookup, table, _ = B
    splits, classes = columns // table.shape[1], columns % table.shape[1]
    X = work[2:].reshape(-1).view(np.float64)
    R = work[0]
    total = np.empty(WIDTH)
    for row, i in enumerate(A.order):
        for lane in range(len(columns)):
            X[row * WIDTH + lane] = F[i, columns[lane]]
    width = np.uint64(len(columns))
    for row, i in enumerate(A.order):
        for lane in range(len(columns)):
            source = lookup[i, splits[lane]]
            total[lane] = table[source, classes[lane]] if source >= 0 else 0.0
            total[lane] -= diagonals[row, (bits[row] >> lane) & 1] * X[row * WIDTH + lane]
        for e in range(np.int64(A.starts[row]), np.int64(A.starts[row + 1]), 4):
            a, b, c, d = A.offsets[e], A.offsets[e + 1], A.offsets[e + 2], A.offsets[e + 3]
            wa, wb, wc, wd = A.precise[e], A.precise[e + 1], A.precise[e + 2], A.precise[e + 3]
            for j in range(width):
                total[j] -= wa * X[a + j] + wb * X[b + j] + wc * X[c + j] + wd * X[d + j]
        for lane in range(len(columns)):
            R[row * WIDTH + lane] = total[lane]


@compiled(nogil=True)
def unload(order: Array, X: Array, columns: Array, F: Array, add: bool) -> None:
    """Write the solver's result X into the columns of F, or add it to them."""
    first, width = np.uint64(columns[0]), np.uint64(len(columns))
    for row, i in enumerate(order):
        if add:
            for lane in range(len(columns)):
                F[i, columns[lane]] += X[row * WIDTH + lane]
        else:  # a first solve takes the columns in order
            at = np.uint64(row * WIDTH)
            for j in range(width):
                F[i, first + j] = X[at + j]

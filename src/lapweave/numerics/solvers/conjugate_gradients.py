"""Preconditioned conjugate gradients (Hestenes and Stiefel 1952), 32 systems at a time.

Each system takes one lane of a single-precision SIMD vector. The systems share their off-diagonal
entries. On the diagonal each has, row by row, one of two values, chosen by a bit that says whether
that row carries the label weight in that system.
"""

from typing import Any, NamedTuple

import numpy as np

from lapweave.numerics.arrays import Array
from lapweave.numerics.compiling import compiled
from lapweave.numerics.simd import WIDTH, below, load, pick, splat, store

ALL_SYSTEMS = 2**WIDTH - 1


class Packed(NamedTuple):
    """A matrix's off-diagonal entries, reordered, with each row padded to a multiple of four."""

    order: Array
    starts: Array
    offsets: Array  # each entry's column times WIDTH
    values: Array
    precise: Array  # the values in double precision


class Coarse(NamedTuple):
    """The preconditioner's coarse level. An empty inverse means that there is none."""

    cluster: Array
    inverse: Array


@compiled()
def pack(indptr: Array, indices: Array, data: Array, order: Array) -> Packed:
    n = len(order)
    place = np.empty(n, np.uint32)
    starts = np.zeros(n + 1, np.uint64)
    for row, i in enumerate(order):
        place[i] = row
    offsets, values = np.empty(len(data) + 3 * n, np.uint32), np.zeros(len(data) + 3 * n)
    end = 0
    for row, i in enumerate(order):
        for entry in range(indptr[i], indptr[i + 1]):
            if indices[entry] != i:
                offsets[end], values[end] = place[indices[entry]] * WIDTH, data[entry]
                end += 1
        while end % 4:
            offsets[end] = row * WIDTH
            end += 1
        starts[row + 1] = end
    return Packed(order, starts, offsets, values.astype(np.float32), values)


def workspace(n: int) -> Array:
    """Four arrays of n SIMD vectors, aligned so that no load straddles two cache lines."""
    spare = np.zeros(4 * n * WIDTH + 16, np.float32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + 4 * n * WIDTH].reshape(4, -1)


@compiled(nogil=True, error_model="numpy")
def run(
    A: Packed,
    coarse: Coarse,
    diagonals: Array,
    bits: Array,
    work: Array,
    tolerance: float,
    budget: int,
) -> bool:
    """Solve for the right-hand sides in `work[0]`, into `work[1]`; say if all converged.

    `diagonals` is n by 4 in A's order: the unlabeled and labeled values, then their inverses.
    """
    n = len(bits)
    zero = splat(0)
    R, X, P, AP = work[0], work[1], work[2], work[3]
    sums = np.zeros(len(coarse.inverse) * WIDTH, np.float32)
    corrections = sums.copy()
    for row in range(n):
        store(X, row * WIDTH, load(R, row * WIDTH) * _diagonal(diagonals, bits, row, 2))
        store(P, row * WIDTH, zero)
        store(AP, row * WIDTH, zero)
    # After this first Jacobi step, the large label weights no longer dominate the residual.
    for row in range(n):
        store(R, row * WIDTH, zero - _row_product(A, X, row))

    step = previous = goal = zero
    for iteration in range(budget):
        size = zero
        sums[:] = 0
        for row in range(n):
            at = row * WIDTH
            r = load(R, at) - step * load(AP, at)
            store(R, at, r)
            size += r * r * _diagonal(diagonals, bits, row, 2)
            if len(sums):
                cluster = coarse.cluster[row] * WIDTH
                store(sums, cluster, load(sums, cluster) + pick(bits[row], zero, r))
        size += _coarse_solve(coarse.inverse, sums, corrections)
        if iteration == 0:
            goal = size * splat(tolerance**2) + splat(1e-30)
        beta = pick(below(zero, previous), size / previous, zero)
        for row in range(n):
            at = row * WIDTH
            p, z = load(P, at), load(R, at) * _diagonal(diagonals, bits, row, 2)
            if len(corrections):
                z += pick(bits[row], zero, load(corrections, coarse.cluster[row] * WIDTH))
            store(X, at, load(X, at) + step * p)
            store(P, at, z + beta * p)
        done = below(size, goal)
        if done == ALL_SYSTEMS:
            return True
        curvature = zero
        for row in range(n):
            p = load(P, row * WIDTH)
            product = _row_product(A, P, row) + p * _diagonal(diagonals, bits, row, 0)
            store(AP, row * WIDTH, product)
            curvature += p * product
        if done | below(zero, curvature) != ALL_SYSTEMS:
            break  # not positive definite in this precision
        step, previous = pick(done, zero, size / curvature), pick(done, zero, size)
    return False


@compiled(inline="always")
def _diagonal(diagonals: Array, bits: Array, row: int, column: int) -> Any:
    return pick(bits[row], splat(diagonals[row, column + 1]), splat(diagonals[row, column]))


@compiled(inline="always")
def _row_product(A: Packed, P: Array, row: int) -> Any:
    values, offsets = A.values, A.offsets
    total = splat(0)
    one, two, three, four = np.uint64(1), np.uint64(2), np.uint64(3), np.uint64(4)
    e, end = A.starts[row], A.starts[row + 1]  # unsigned, which spares a test for negative indices
    while e < end:
        a = splat(values[e]) * load(P, offsets[e])
        b = splat(values[e + one]) * load(P, offsets[e + one])
        a += splat(values[e + two]) * load(P, offsets[e + two])
        b += splat(values[e + three]) * load(P, offsets[e + three])
        total += a + b
        e += four
    return total


@compiled(inline="always")
def _coarse_solve(inverse: Array, sums: Array, corrections: Array) -> Any:
    size = splat(0)
    for i in range(len(inverse)):
        correction = splat(0)
        for j in range(len(inverse)):
            correction += splat(inverse[i, j]) * load(sums, j * WIDTH)
        store(corrections, i * WIDTH, correction)
        size += correction * load(sums, i * WIDTH)
    return size

"""Preconditioned conjugate gradients (Hestenes and Stiefel 1952), many systems at a time.

Each system takes one lane of a single-precision SIMD vector. The systems share their off-diagonal
entries. On the diagonal each has, row by row, one of two values, chosen by a bit that says whether
that row carries the label weight in that system.

The preconditioner is symmetric Gauss-Seidel, plus the corrections of `multilevel`. For
A = D + T + Tᵀ with T strictly lower triangular, the iteration keeps D (D + T)⁻¹ r in place of
the residual r, and (D + Tᵀ) p beside the direction p. The two triangular solves then also give
the product Ap, so a step reads the matrix only once (Eisenstat 1981).
"""

from typing import Any

import numpy as np

from lapweave.numerics.arrays import Array
from lapweave.numerics.compiling import inlined
from lapweave.numerics.simd import below, load, pick, splat_like, store
from lapweave.numerics.solvers.multilevel import CoarseLevels, correct
from lapweave.numerics.solvers.triangles import Triangles, row_product


@inlined
def conjugate_gradients(
    A: Triangles,
    reciprocals: Array,
    coupling: float,
    bits: Array,
    coarse: CoarseLevels,
    work: Array,
    tolerance: float,
    budget: int,
) -> bool:
    """Solve for the right-hand sides in `work[0]`, into `work[1]`; say if all converged.

    `reciprocals` holds those of each row's two diagonal entries. A labeled row follows a change in
    its neighbors by at most the share `coupling`, so it is dropped once that share of the remaining
    error is within the tolerance.
    """
    n = len(bits)
    R, X, H, P = work[0], work[1], work[2], work[3]  # H is (D + Tᵀ) P
    zero = splat_like(R, 0)
    all_lanes = below(zero, splat_like(R, 1))
    lower, upper = A
    aggregate, weights = coarse.aggregate, coarse.weights
    sums, corrections = np.empty(len(coarse.scales), R.dtype), np.empty(len(coarse.scales), R.dtype)
    rows, may_drop = np.empty(n, np.uint32), len(sums) == 0
    clear(sums)

    # After this first Gauss-Seidel sweep, the large label weights no longer dominate the residual.
    for row in range(n):
        rows[row] = row
        store(X, row, zero)
        store(
            X,
            row,
            (load(R, row) - row_product(lower, X, row)) * by_label(R, reciprocals, bits, row),
        )
    size = previous = goal = zero
    for row in range(n):
        store(P, row, zero)
        r = zero - row_product(upper, X, row) - row_product(lower, P, row)
        z = r * by_label(R, reciprocals, bits, row)
        store(R, row, r)
        store(P, row, z)
        store(H, row, zero)
        size += r * z
        if len(sums):
            store(
                sums, aggregate[row], load(sums, aggregate[row]) + splat_like(R, weights[row]) * z
            )

    for iteration in range(budget):
        if may_drop and below(size * splat_like(R, coupling**2), goal) == all_lanes:
            size, kept = zero, 0
            for row in range(n):
                store(P, row, zero)
                if bits[row] != all_lanes:
                    size += load(R, row) * load(R, row) * by_label(R, reciprocals, bits, row)
                    rows[kept] = row
                    kept += 1
            rows, may_drop = rows[:kept], False
        size += correct(coarse, sums, corrections)
        if iteration == 0:
            goal = size * splat_like(R, tolerance**2) + splat_like(R, 1e-30)
        done = below(size, goal)
        if below(size, zero):
            break  # not positive definite
        if done == all_lanes:
            return True
        beta = pick(below(zero, previous), size / previous, zero)
        curvature = lost = zero
        for row in rows[::-1]:
            h = load(R, row) + beta * load(H, row)
            if len(sums):
                h += splat_like(R, weights[row]) * load(corrections, aggregate[row])
            later = row_product(upper, P, row)
            p = (h - later) * by_label(R, reciprocals, bits, row)
            store(H, row, h)
            store(P, row, p)
            # For a smooth direction these terms nearly cancel, which needs Kahan's summation.
            term = p * (h + later) + lost
            total = curvature + term
            curvature, lost = total, term - (total - curvature)
        if done | below(zero, curvature) != all_lanes:
            break  # not positive definite in this precision
        step, previous = pick(done, zero, size / curvature), pick(done, zero, size)
        size = zero
        clear(sums)
        for row in rows:
            p, reciprocal = load(P, row), by_label(R, reciprocals, bits, row)
            product = load(H, row) - row_product(lower, P, row)  # D (D + T)⁻¹ AP
            r = load(R, row) - step * product
            z = r * reciprocal
            store(P, row, product * reciprocal - p)  # what the later rows need, in place of P
            store(X, row, load(X, row) + step * p)
            store(R, row, r)
            size += r * z
            if len(sums):
                store(
                    sums,
                    aggregate[row],
                    load(sums, aggregate[row]) + splat_like(R, weights[row]) * z,
                )
    return False


@inlined
def by_label(like: Array, pairs: Array, bits: Array, row: int) -> Any:
    """The row's second value in the lanes that label it, and its first in the others."""
    return pick(bits[row], splat_like(like, pairs[row, 1]), splat_like(like, pairs[row, 0]))


@inlined
def clear(V: Array) -> None:
    for row in range(len(V)):
        store(V, row, splat_like(V, 0))

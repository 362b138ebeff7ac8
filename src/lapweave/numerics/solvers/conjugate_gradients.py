"""Preconditioned conjugate gradients (Hestenes and Stiefel 1952), many systems at a time.

Each system takes one lane of a single-precision SIMD vector. The systems share their off-diagonal
entries. On the diagonal each has, row by row, one of two values, chosen by a bit that says whether
that row carries the label weight in that system.

The preconditioner is symmetric Gauss-Seidel, plus the corrections of `multilevel`. For
A = D + T + Tᵀ with T strictly lower triangular, the iteration keeps D (D + T)⁻¹ r in place of
the residual r, and (D + Tᵀ) p beside the direction p. The two triangular solves then also give
the product Ap, so a step reads the matrix only once (Eisenstat 1981).
"""

from typing import Any, NamedTuple

import numpy as np

from lapweave.numerics.arrays import Array
from lapweave.numerics.compiling import inlined
from lapweave.numerics.simd import below, clear, load, pick, splat_like, store
from lapweave.numerics.solvers.multilevel import CoarseLevels, correct, prolong, restrict
from lapweave.numerics.solvers.triangles import AHEAD, Triangles, row_product


class Block(NamedTuple):
    """The systems of one run, and its arrays of n vectors."""

    A: Triangles
    reciprocals: Array  # n by 2: of a row's diagonal entry when unlabeled, and when labeled
    bits: Array  # for each row, the lanes that label it
    coarse: CoarseLevels
    R: Array  # at first the right-hand sides
    X: Array  # at last the solutions
    H: Array  # (D + Tᵀ) P
    P: Array


@inlined
def conjugate_gradients(block: Block, coupling: float, tolerance: float, budget: int) -> bool:
    """Reduce every system's residual by the factor `tolerance`; say if `budget` steps sufficed.

    A labeled row follows a change in its neighbors by at most the share `coupling`, so it is
    dropped once that share of the remaining error is within the tolerance.
    """
    R = block.R
    previous = goal = zero = splat_like(R, 0)
    all_lanes = below(zero, splat_like(R, 1))
    sums = np.empty(len(block.coarse.scales), R.dtype)  # of the residual over each aggregate
    corrections = np.empty(len(sums), R.dtype)
    rows: Array = np.empty(len(R), np.uint32)  # those still in the iteration
    may_drop = len(sums) == 0  # an aggregate moves all its rows, labeled or not
    size = _start(block, rows, sums)
    for iteration in range(budget):
        if may_drop and below(size * splat_like(R, coupling**2), goal) == all_lanes:
            rows, size = _drop_labeled_rows(block, rows, all_lanes)
            may_drop = False
        size += correct(block.coarse, sums, corrections)
        if iteration == 0:
            goal = size * splat_like(R, tolerance**2) + splat_like(R, 1e-30)
        done = below(size, goal)
        if below(size, zero):
            break  # not positive definite
        if done == all_lanes:
            return True
        beta = pick(below(zero, previous), size / previous, zero)
        curvature = _new_direction(block, rows, corrections, beta)
        if done | below(zero, curvature) != all_lanes:
            break  # not positive definite in this precision
        previous = pick(done, zero, size)
        size = _advance(block, rows, sums, pick(done, zero, size / curvature))
    return False


@inlined
def _start(block: Block, rows: Array, sums: Array) -> Any:
    """Make one Gauss-Seidel sweep, after which the large label weights no longer dominate the
    residual. Return that residual's squared size.
    """
    (lower, upper), reciprocals, bits, coarse, R, X, H, P = block
    size = zero = splat_like(R, 0)
    for row in range(len(rows)):
        rows[row] = row
        store(X, row, zero)  # the row's padding refers to it
        remainder = load(R, row) - row_product(lower, X, row)
        store(X, row, remainder * by_label(R, reciprocals, bits, row))
    clear(sums)
    for row in range(len(rows)):
        store(P, row, zero)
        r = zero - row_product(upper, X, row) - row_product(lower, P, row)
        z = r * by_label(R, reciprocals, bits, row)
        store(R, row, r)
        store(P, row, z)
        store(H, row, zero)
        size += r * z
        if len(sums):
            restrict(coarse, sums, row, z)
    return size


@inlined
def _new_direction(block: Block, rows: Array, corrections: Array, beta: Any) -> Any:
    """The backward sweep. It returns the curvature PᵀAP."""
    (_, upper), reciprocals, bits, coarse, R, _, H, P = block
    curvature = lost = splat_like(R, 0)
    for row in rows[::-1]:
        h = load(R, row) + beta * load(H, row)
        if len(corrections):
            h += prolong(coarse, corrections, row)
        later = row_product(upper, P, row, -AHEAD)
        p = (h - later) * by_label(R, reciprocals, bits, row)
        store(H, row, h)
        store(P, row, p)
        # For a smooth direction these terms nearly cancel, which needs Kahan's summation.
        term = p * (h + later) + lost
        total = curvature + term
        curvature, lost = total, term - (total - curvature)
    return curvature


@inlined
def _advance(block: Block, rows: Array, sums: Array, step: Any) -> Any:
    """The forward sweep, which moves X along P. It returns the new residual's squared size."""
    (lower, _), reciprocals, bits, coarse, R, X, H, P = block
    size = splat_like(R, 0)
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
            restrict(coarse, sums, row, z)
    return size


@inlined
def _drop_labeled_rows(block: Block, rows: Array, all_lanes: int) -> tuple[Array, Any]:
    """The rows that some system leaves unlabeled, and the residual's squared size on them."""
    _, reciprocals, bits, _, R, _, _, P = block
    size, kept = splat_like(R, 0), 0
    clear(P)
    for row in range(len(rows)):
        if bits[row] != all_lanes:
            size += load(R, row) * load(R, row) * by_label(R, reciprocals, bits, row)
            rows[kept] = row
            kept += 1
    return rows[:kept], size


@inlined
def by_label(like: Array, pairs: Array, bits: Array, row: int) -> Any:
    """The row's second value in the lanes that label it, and its first in the others."""
    return pick(bits[row], splat_like(like, pairs[row, 1]), splat_like(like, pairs[row, 0]))

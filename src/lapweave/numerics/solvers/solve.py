"""Choosing the cheapest solver that gets every label right."""

from contextlib import suppress

import numpy as np
from scipy import linalg, sparse

from lapweave._utils.errors import InputError
from lapweave.numerics.arrays import Array
from lapweave.numerics.solvers import direct
from lapweave.numerics.solvers.system import Anchors, Solution, Sources, System

# Below this size, loading the compiled solver costs more than a direct solve.
TINY = 300
# Scores this far below the labels' own are lost in the fast solvers' rounding.
FAINT = 1e-3
# Without anchors most scores are small, and refinement decides them down to about this size.
FAINT_UNANCHORED = 1e-9
ITERATIONS = 2000


def solve(system: System, anchors: Anchors, B: Sources) -> Array:
    return solve_anchored(system, anchors, B).scores


def solve_anchored(system: System, anchors: Anchors, B: Sources) -> Solution:
    """Solve (L + U) F = B, where B vanishes off the anchored rows."""
    largest = system.L.diagonal()[anchors.at.any(axis=1)].max(initial=0)
    if largest > direct.OUTWEIGHED * anchors.weight:
        raise InputError(
            f"a `label_weight` of {anchors.weight:g} is lost in rounding beside the matrix's "
            f"entries, which reach {largest:.3g}; raise it, or scale the matrix down"
        )
    if fast := _fast_solve(system, anchors, B):
        return _with_faint_rows_solved(fast, system, anchors, B, FAINT)
    F = np.zeros((*anchors.at.shape, B.table.shape[1]))
    _factorize(F, system.reached(anchors), system, anchors, B)
    return Solution(F, "factorization")


def solve_unanchored(system: System, B: Sources) -> Solution:
    """Solve (L + leak I) F = B, whose matrix is the same in every split."""
    n, splits = B.lookup.shape
    if n > TINY:
        from lapweave.numerics.solvers.iterative import NotConverged, iterate

        # Anchors as light as the leak change nothing, but say which components have sources.
        anchors = Anchors(np.append(B.table.any(axis=1), False)[B.lookup], system.leak)
        floor = FAINT_UNANCHORED * np.abs(B.table).max() / system.csr.diagonal().max()
        with suppress(NotConverged):
            fast = iterate(system, anchors, B, ITERATIONS)
            return _with_faint_rows_solved(fast, system, anchors, B, floor)
    columns = np.hstack([B.of(slice(None), split) for split in range(splits)])
    F = direct.factorize_and_solve(system.csr, np.full(n, system.leak), columns)
    return Solution(F.reshape(n, splits, -1), "factorization")


def _fast_solve(system: System, anchors: Anchors, B: Sources) -> Solution | None:
    (n, splits), classes = anchors.at.shape, B.table.shape[1]
    by_inverse = direct.inverse_seconds(system, anchors)
    by_factors = np.inf
    if sparse.issparse(system.L) and n > TINY:
        from lapweave.numerics.solvers.iterative import NotConverged, iterate, iteration_seconds

        by_factors = splits * direct.factorization_seconds(system)
        # Iterate for as long as a direct solve would take, and no longer.
        budget = min(by_inverse, by_factors) / iteration_seconds(system, splits * classes)
        with suppress(NotConverged):
            return iterate(system, anchors, B, int(min(budget, 10 * n)))
    if by_inverse < by_factors:
        with suppress(linalg.LinAlgError):  # rounding can outweigh the leak
            F = np.empty((n, splits, classes))
            for split, anchored in enumerate(anchors.at.T):
                rows = np.flatnonzero(anchored)
                F[:, split] = direct.solve_through_inverse(
                    system, rows, anchors.weight, B.of(rows, split)
                )
            return Solution(F, "inverse")
    return None


def _with_faint_rows_solved(
    fast: Solution, system: System, anchors: Anchors, B: Sources, floor: float
) -> Solution:
    """Hand the rows whose scores are all below the floor over to a factorization."""
    F, reached, classes = fast.scores, system.reached(anchors), B.table.shape[1]
    F[~reached] = 0  # small components share a coarse cluster, which leaves noise in all of them
    # A row's sum is a cheap first look; a row with a large sum is clear of the rounding.
    sums = (F.reshape(-1, classes) @ np.ones(classes)).reshape(reached.shape)
    faint = reached & (np.abs(sums) < floor)
    faint[faint] = np.abs(F[faint]).max(axis=1, initial=0) < floor
    if not faint.any():
        return fast
    # A few outliers can be solved given the rest. More mean a badly scaled matrix.
    faint |= reached & (faint.sum(axis=0) > len(system) // 20)
    _factorize(F, faint, system, anchors, B)
    return fast._replace(faint=int(faint.sum()))


def _factorize(F: Array, pending: Array, system: System, anchors: Anchors, B: Sources) -> None:
    """Solve for each split's pending rows of F in place, given its other rows."""
    for split in np.flatnonzero(pending.any(axis=0)).tolist():
        rows = np.flatnonzero(pending[:, split])
        F[rows, split] = 0
        L, u = system.csr[rows], system.weights(anchors, split)[rows]
        unsolved = B.of(rows, split) - L @ F[:, split]
        F[rows, split] = direct.factorize_and_solve(L[:, rows], u, unsolved)

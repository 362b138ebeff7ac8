"""Choosing the cheapest solver that gets every label right."""

from contextlib import suppress

import numpy as np
from scipy import linalg, sparse

from lapweave.arrays import Array
from lapweave.solvers import direct
from lapweave.solvers.system import Anchors, Solution, Sources, System

# Below this size, loading the compiled solver costs more than a direct solve.
TINY = 300
# Scores this far below the labels' own are lost in the fast solvers' rounding.
FAINT = 1e-3
ITERATIONS = 2000


def solve(system: System, anchors: Anchors, B: Sources) -> Array:
    """Solve (L + U) F = B, where B vanishes off the anchored rows. F is n by splits by classes."""
    F, reached, classes = _fast_solve(system, anchors, B), system.reached(anchors), B.table.shape[1]
    if F is None:
        F, pending = np.zeros((*reached.shape, classes)), reached
    else:
        # A row's sum is a cheap first look; only where it is small can the row be faint.
        sums = (F.reshape(-1, classes) @ np.ones(classes)).reshape(reached.shape)
        pending = reached & (np.abs(sums) < FAINT)
        pending[pending] = np.abs(F[pending]).max(axis=1, initial=0) < FAINT
    for split in np.flatnonzero(pending.any(axis=0)).tolist():
        rows = np.flatnonzero(pending[:, split])
        # A few outliers can be solved given the rest. More mean a badly scaled matrix.
        if len(rows) > len(system) // 20:
            rows = np.flatnonzero(reached[:, split])
        F[rows, split] = 0
        L, u = system.csr[rows], system.weights(anchors, split)[rows]
        unsolved = B.of(rows, split) - L @ F[:, split]
        F[rows, split] = direct.factorize_and_solve(L[:, rows], u, unsolved)
    return F


def solve_unanchored(system: System, B: Sources) -> Solution:
    """Solve (L + leak I) F = B, whose matrix is the same in every split."""
    n, splits = B.lookup.shape
    if n > TINY:
        from lapweave.solvers.iterative import NotConverged, solve_iteratively

        # Anchors as light as the leak change nothing, but say which components have sources.
        sourced = np.append(B.table.any(axis=1), False)[B.lookup]
        with suppress(NotConverged):
            F = solve_iteratively(system, Anchors(sourced, system.leak), B, ITERATIONS)
            return Solution(F, "iteration")
    columns = np.hstack([B.of(slice(None), split) for split in range(splits)])
    F = direct.factorize_and_solve(system.csr, np.full(n, system.leak), columns)
    return Solution(F.reshape(n, splits, -1), "factorization")


def _fast_solve(system: System, anchors: Anchors, B: Sources) -> Array | None:
    (n, splits), classes = anchors.at.shape, B.table.shape[1]
    by_inverse = direct.inverse_seconds(system, anchors)
    by_factors = np.inf
    if sparse.issparse(system.L) and n > TINY:
        from lapweave.solvers.iterative import NotConverged, iteration_seconds, solve_iteratively

        by_factors = splits * direct.factorization_seconds(system)
        # Iterate for as long as a direct solve would take, and no longer.
        budget = min(by_inverse, by_factors) / iteration_seconds(system, splits * classes)
        with suppress(NotConverged):
            return solve_iteratively(system, anchors, B, int(min(budget, 10 * n)))
    if by_inverse < by_factors:
        with suppress(linalg.LinAlgError):  # rounding can outweigh the leak
            F = np.empty((n, splits, classes))
            for split, anchored in enumerate(anchors.at.T):
                rows = np.flatnonzero(anchored)
                F[:, split] = direct.solve_through_inverse(
                    system, rows, anchors.weight, B.of(rows, split)
                )
            return F
    return None

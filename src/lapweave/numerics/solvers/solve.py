"""Choosing the cheapest solver that gets every label right."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np
from scipy import linalg, sparse

from lapweave._utils.errors import InputError
from lapweave.numerics.solvers import direct
from lapweave.numerics.solvers.system import NotConverged, Solution, Sources, System

Solver = Callable[[System, Sources], Solution]

# Up to this size, loading the compiled solver costs more than a direct solve.
TINY = 300
# Scores this far below the labels' own are lost in the fast solvers' rounding.
FAINT = 1e-3
# Without a label weight most scores are small, and refinement resolves them down to this size.
FAINT_UNWEIGHTED = 1e-9
ITERATIONS = 2000  # the budget without a label weight; five times this without refinement
USUAL_ITERATIONS = 50  # or on a large graph, the square root of its size


def solve(system: System, B: Sources, refine: bool = True) -> Solution:
    """Solve (L + U) F = B by the first fast solver that succeeds, or else by a factorization.

    With `refine`, each row's largest score is the true largest. Without, single precision will do.
    """
    largest = system.diagonal[(B.lookup >= 0).any(axis=1)].max(initial=0)
    if B.label_weight and largest > direct.PRECISION_LIMIT * B.label_weight:
        raise InputError(
            f"a `label_weight` of {B.label_weight:g} is lost in rounding beside the matrix's "
            f"entries, which reach {largest:.3g}; raise it, or scale the matrix down"
        )
    for solver in fast_solvers(system, B, refine):
        with suppress(NotConverged, linalg.LinAlgError):
            solution = solver(system, B)
            return _with_faint_rows_solved(solution, system, B) if refine else solution
    return direct.solve_by_factorization(system, B)


def fast_solvers(system: System, B: Sources, refine: bool) -> Iterator[Solver]:
    """The solvers worth trying on this system, in order. A new solver is yielded here."""
    by_inverse, by_factors = direct.inverse_seconds(system, B), np.inf
    if sparse.issparse(system.L) and len(system) > TINY:
        from lapweave.numerics.solvers import iterative  # which loads numba

        iterate = partial(iterative.iterate, refine=refine)
        if not B.label_weight:
            yield partial(iterate, budget=ITERATIONS if refine else 5 * ITERATIONS)
            return
        # Iterate for as long as a direct solve would take, and no longer. Estimating the cost of a
        # factorization takes time itself, so that waits until the usual number of steps has failed.
        step = iterative.iteration_seconds(system, B)
        usual = max(USUAL_ITERATIONS, int(np.sqrt(len(system))))
        yield partial(iterate, budget=int(min(by_inverse / step, usual)))
        by_factors = B.lookup.shape[1] * direct.factorization_seconds(system)
        affordable = int(min(by_inverse / step, by_factors / step, 10 * len(system)))
        if affordable > usual:
            yield partial(iterate, budget=affordable)
    if by_inverse < by_factors:
        yield direct.solve_by_inverse


def _with_faint_rows_solved(fast: Solution, system: System, B: Sources) -> Solution:
    """Solve again, by a factorization, the rows whose scores are too small to be trusted."""
    floor = FAINT
    if not B.label_weight:
        floor = FAINT_UNWEIGHTED * np.abs(B.table).max() / (system.diagonal.max() + system.ridge)
    F, reached = fast.scores, system.reached(B)
    F[~reached] = 0  # small components share an aggregate, which leaves noise in all of them
    largest = F.max(axis=2) if fast.largest is None else fast.largest
    faint = reached & (largest < floor)
    faint[faint] = np.abs(F[faint]).max(axis=1, initial=0) < floor
    # A few outliers can be solved given the rest. More mean a badly scaled matrix.
    if faint.any():
        faint |= reached & (faint.sum(axis=0) > len(system) // 20)
        direct.solve_rows(F, faint, system, B)
    return fast._replace(faint=int(np.count_nonzero(faint)))

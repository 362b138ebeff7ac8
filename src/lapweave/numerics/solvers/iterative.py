"""Solve roughly, estimate each point's error, and refine only what could change a label."""

from collections.abc import Callable

import numpy as np

from lapweave._utils.caching import shared
from lapweave._utils.progress import progress
from lapweave._utils.threads import in_threads, thread_count
from lapweave.numerics.arrays import Array
from lapweave.numerics.compiling import compiled
from lapweave.numerics.simd import WIDTH
from lapweave.numerics.solvers.conjugate_gradients import (
    Coarse,
    Packed,
    conjugate_gradients,
    pack,
    workspace,
)
from lapweave.numerics.solvers.preconditioner import WORTHWHILE_FROM, clusters, coarse_space
from lapweave.numerics.solvers.simd_columns import load_residuals, load_sources, unload
from lapweave.numerics.solvers.system import Anchors, Solution, Sources, System

TOLERANCE = 1e-5  # of the first solve; a tenth of it on large graphs, which have more close calls
REFINEMENT = 1e-2  # of each further one
ACCURACY = 2e-3  # of every score, relative to the largest
ROUNDS = 4
SAFETY = 3


class NotConverged(ArithmeticError):
    pass


def iteration_seconds(system: System, columns: int) -> float:
    return -(-columns // WIDTH) * (7e-10 * int(system.csr.nnz) + 7e-9 * len(system))


def solve_iteratively(system: System, anchors: Anchors, sources: Sources, budget: int) -> Array:
    return iterate(system, anchors, sources, budget).scores


def iterate(system: System, anchors: Anchors, sources: Sources, budget: int) -> Solution:
    """Solve until the scores are accurate, and each row's largest is the true largest.

    Errors are watched only in components with an anchor. A row that is still a close call after
    the last round is either a tie, to about ten digits, or faint, which the caller must check.
    """
    (n, splits), classes = anchors.at.shape, sources.table.shape[1]
    reached, order = system.reached(anchors), _packed(system).order
    if anchors.weight == system.leak:  # such rows are free, and the coarse space must move them
        anchors = Anchors(np.zeros_like(anchors.at), anchors.weight)
    coarse = coarse_space(system, anchors, order)
    improve = _improver(system, anchors, coarse, budget)
    F, rounds = np.empty((n, splits, classes)), 0
    improve(F, sources, np.arange(splits * classes), first=True)

    # Rounding the matrix to single precision can spoil scores without bringing any call close.
    error, rough = _errors(improve, F, sources, reached)
    while rough.any():
        if rounds == ROUNDS:
            raise NotConverged("refinement does not reduce the error")
        improve(F, sources, np.flatnonzero(np.repeat(rough, classes)))
        error, rough = _errors(improve, F, sources, reached)
        rounds += 1

    for _ in range(ROUNDS):
        columns = np.flatnonzero(_close_calls(F, error))
        if not len(columns):
            break
        improve(F, sources, columns)
        error *= 5 * REFINEMENT
        rounds += 1
    return Solution(F, "iteration", len(coarse.inverse), rounds)


def _errors(
    improve: Callable[..., None], F: Array, sources: Sources, reached: Array
) -> tuple[Array, Array]:
    """An estimated bound on each row's error in each split, and which splits are too rough.

    By linearity, one mixed column per split shows where the errors of all its classes lie.
    """
    n, splits, classes = F.shape
    # Evenly spaced weights would cancel where several classes have the same error.
    mix = (np.geomspace(1, 2, classes) * (-1) ** np.arange(classes))[:, None]
    mixed = (F.reshape(-1, classes) @ mix).reshape(n, splits, 1)
    refined = mixed.copy()
    improve(refined, Sources(sources.lookup, sources.table @ mix), np.arange(splits))
    error = np.abs(refined - mixed)[..., 0] * reached
    rough = error.max(axis=0) > ACCURACY * np.abs(refined).max(axis=(0, 2))
    error += np.sqrt(np.einsum("ij,ij->j", error, error) / n)
    error *= SAFETY * reached
    return error, rough


@shared()
def _packed(system: System) -> Packed:
    L = system.csr
    indices = L.indices.astype(np.int32, copy=False)
    return pack(L.indptr.astype(np.int64), indices, L.data, _order(system))


def _order(system: System) -> Array:
    if len(system) < WORTHWHILE_FROM:
        return system.order
    return np.argsort(clusters(system), kind="stable").astype(np.int32)


def _improver(system: System, anchors: Anchors, coarse: Coarse, budget: int) -> Callable[..., None]:
    n, A = len(system), _packed(system)
    precise = system.csr.diagonal()[A.order, None] + [system.leak, anchors.weight]
    with np.errstate(over="ignore", divide="ignore"):  # such a system will not converge
        diagonals = np.hstack([precise, 1 / precise]).astype(np.float32)
    # Light anchors barely hold the constant vector, whose error then hides in a small residual.
    hold = anchors.weight / precise[:, 0].mean() if anchors.at.any() else 1
    refinement = REFINEMENT * float(np.clip(hold, 1e-2, 1))
    idle: list[Array] = []

    def improve(F: Array, sources: Sources, columns: Array, first: bool = False) -> None:
        flat = F.reshape(n, -1)
        tolerance = TOLERANCE / (10 if n >= WORTHWHILE_FROM else 1) if first else refinement

        def block(columns: Array) -> bool:
            work, bits = idle.pop(), np.empty(n, np.uint32)
            load_sources(A.order, anchors.at, *sources, columns, work[0], bits)
            if not first:
                load_residuals(A, precise, bits, *sources, columns, flat, work)
            converged = conjugate_gradients(A, coarse, diagonals, bits, work, tolerance, budget)
            unload(A.order, work[1], columns, flat, not first)
            idle.append(work)
            return converged

        blocks = [columns[start : start + WIDTH] for start in range(0, len(columns), WIDTH)]
        idle.extend(workspace(n) for _ in range(min(thread_count(), len(blocks)) - len(idle)))
        # A round per core shows progress on large graphs; small ones cannot repay many rounds.
        step = thread_count() * (1 if n >= WORTHWHILE_FROM else 8)
        for start in progress(range(0, len(blocks), step), "solve"):
            if not all(in_threads(block, blocks[start : start + step])):
                raise NotConverged(f"conjugate gradients did not converge in {budget} iterations")

    return improve


@compiled(fastmath=True)
def _close_calls(F: Array, error: Array) -> Array:
    """Which columns of which splits come within the error of being some row's largest.

    A row that is decided has its error set to zero, and is not looked at again.
    """
    close = np.zeros(F.shape[1:], np.bool_)
    for i in range(F.shape[0]):
        for split in range(F.shape[1]):
            if error[i, split] > 0:
                best, rivals = F[i, split, 0], 0
                for c in range(F.shape[2]):
                    best = max(best, F[i, split, c])
                bar = best - error[i, split]
                for c in range(F.shape[2]):
                    rivals += F[i, split, c] > bar
                if rivals > 1:
                    for c in range(F.shape[2]):
                        close[split, c] |= F[i, split, c] > bar
                else:
                    error[i, split] = 0
    return close

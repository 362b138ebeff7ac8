"""Mixed-precision iterative refinement (Moler 1967) around conjugate gradients.

Solve in single precision, estimate each row's error, and refine only the columns in which that
error could change a label.
"""

from collections.abc import Callable

import numpy as np

from lapweave._utils.caching import shared
from lapweave._utils.progress import progress
from lapweave._utils.threads import in_threads, thread_count
from lapweave.numerics.arrays import Array
from lapweave.numerics.compiling import compiled
from lapweave.numerics.simd import WIDTH
from lapweave.numerics.solvers import conjugate_gradients as cg
from lapweave.numerics.solvers.preconditioner import WORTHWHILE_FROM, clusters, coarse_level
from lapweave.numerics.solvers.simd_columns import load_residuals, load_sources, unload
from lapweave.numerics.solvers.system import NotConverged, Solution, Sources, System

TOLERANCE = 1e-5  # of the first solve; a tenth of it on large graphs, which have more close calls
REFINEMENT = 1e-2  # of each further one
ACCURACY = 2e-3  # of every score, relative to the largest
ROUNDS = 4
SAFETY = 3  # the factor on an estimated error


def iteration_seconds(system: System, B: Sources) -> float:
    """A rough cost of one step of conjugate gradients on all columns."""
    columns = B.lookup.shape[1] * B.table.shape[1]
    return -(-columns // WIDTH) * (7e-10 * int(system.csr.nnz) + 7e-9 * len(system))


def iterate(system: System, B: Sources, budget: int, refine: bool = True) -> Solution:
    """Solve until the scores are accurate, and each row's largest is the true largest.

    Each run of conjugate gradients may take `budget` steps. A row that is still a close call after
    the last round is either a tie, to about ten digits, or too faint, which the caller must check.
    """
    F = np.empty((*B.lookup.shape, B.table.shape[1]))
    coarse = coarse_level(system, B, _packed(system).order)
    improve = _improver(system, B, coarse, budget)
    improve(F, B, np.arange(F[0].size), first=True)
    rounds = _refine(improve, F, B, system.reached(B)) if refine else 0
    return Solution(F, "iteration", len(coarse.inverse), rounds)


def _refine(improve: Callable[..., None], F: Array, B: Sources, reached: Array) -> int:
    """Refine F in place, and return the number of rounds."""
    rounds = 0
    # Rounding the matrix to single precision can spoil the scores even where no label is close.
    error, inaccurate = _errors(improve, F, B, reached)
    while inaccurate.any():
        if rounds == ROUNDS:
            raise NotConverged("refinement does not reduce the error")
        improve(F, B, np.flatnonzero(np.repeat(inaccurate, F.shape[2])))
        error, inaccurate = _errors(improve, F, B, reached)
        rounds += 1

    for _ in range(ROUNDS):
        columns = np.flatnonzero(_close_calls(F, error))
        if not len(columns):
            break
        improve(F, B, columns)
        error *= 5 * REFINEMENT
        rounds += 1
    return rounds


def _errors(
    improve: Callable[..., None], F: Array, B: Sources, reached: Array
) -> tuple[Array, Array]:
    """An estimated bound on each row's error in each split, and which splits are inaccurate.

    By linearity, one mixed column per split shows where the errors of all its classes lie.
    """
    n, splits, classes = F.shape
    # Evenly spaced weights would cancel where several classes have the same error.
    mix = (np.geomspace(1, 2, classes) * (-1) ** np.arange(classes))[:, None]
    mixed = (F.reshape(-1, classes) @ mix).reshape(n, splits, 1)
    refined = mixed.copy()
    improve(refined, B._replace(table=B.table @ mix), np.arange(splits))
    error = np.abs(refined - mixed)[..., 0] * reached
    inaccurate = error.max(axis=0) > ACCURACY * np.abs(refined).max(axis=(0, 2))
    error += np.sqrt(np.einsum("ij,ij->j", error, error) / n)
    error *= SAFETY * reached
    return error, inaccurate


@shared()
def _packed(system: System) -> cg.Packed:
    L = system.csr
    is_small = len(system) < WORTHWHILE_FROM
    order = system.order if is_small else np.argsort(clusters(system), kind="stable")
    indices = L.indices.astype(np.int32, copy=False)
    return cg.pack(L.indptr.astype(np.int64), indices, L.data, order.astype(np.int32))


def _improver(system: System, B: Sources, coarse: cg.Coarse, budget: int) -> Callable[..., None]:
    """A function that solves for some columns of F, or corrects them by their residuals."""
    n = len(system)
    A = _packed(system)
    precise = system.csr.diagonal()[A.order, None] + [system.ridge, B.label_weight]
    with np.errstate(over="ignore", divide="ignore"):  # such a system will not converge
        diagonals = np.hstack([precise, 1 / precise]).astype(np.float32)
    # A small label weight leaves the matrix nearly singular, so a small residual hides more error.
    relative_weight = B.label_weight / precise[:, 0].mean() if B.label_weight else 1
    refinement = REFINEMENT * float(np.clip(relative_weight, 1e-2, 1))
    idle: list[Array] = []  # workspaces that no thread is using

    def improve(F: Array, B: Sources, columns: Array, first: bool = False) -> None:
        flat = F.reshape(n, -1)
        tolerance = TOLERANCE / (10 if n >= WORTHWHILE_FROM else 1) if first else refinement

        def block(columns: Array) -> bool:
            work, bits = idle.pop(), np.empty(n, np.uint32)
            load_sources(A.order, B, columns, work[0], bits)
            if not first:
                load_residuals(A, precise, bits, B, columns, flat, work)
            converged = cg.run(A, coarse, diagonals, bits, work, tolerance, budget)
            unload(A.order, work[1], columns, flat, not first)
            idle.append(work)
            return converged

        blocks = [columns[start : start + WIDTH] for start in range(0, len(columns), WIDTH)]
        idle.extend(cg.workspace(n) for _ in range(min(thread_count(), len(blocks)) - len(idle)))
        # Small batches show progress on a large graph; on a small one they would cost too much.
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

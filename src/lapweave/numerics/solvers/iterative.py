"""Mixed-precision iterative refinement (Moler 1967) around conjugate gradients.

Solve in single precision, estimate each row's error, and refine only the columns in which that
error could change a label.
"""

from collections.abc import Callable

import numpy as np

from lapweave._utils.progress import progress
from lapweave._utils.threads import in_threads, thread_count
from lapweave.numerics.arrays import Array
from lapweave.numerics.compiling import compiled
from lapweave.numerics.simd import vectors
from lapweave.numerics.solvers.packing import LARGE, pack
from lapweave.numerics.solvers.simd_columns import PackedSystem, solve_columns
from lapweave.numerics.solvers.system import NotConverged, Solution, Sources, System

TOLERANCE = 1e-5  # of the first solve; a tenth of it on large graphs, which have more close calls
REFINEMENT = 1e-2  # of each further one
CONTRACTION = 5 * REFINEMENT  # the share of an error that is taken to outlast a correction
ACCURACY = 2e-3  # of every score, relative to the largest
ROUNDS = 4
SAFETY = 3  # the factor on an estimated error
BATCH_ROWS = 200_000  # rows times blocks of columns, per call of the compiled solver


def block_width(n: int) -> int:
    """Wider vectors spread the cost of a row's loops, until the rows no longer fit in the cache."""
    return 16 if n >= LARGE else 32


def iteration_seconds(system: System, B: Sources) -> float:
    """A rough cost of one more step in each run of conjugate gradients, refinement included."""
    blocks = -(-B.lookup.shape[1] * B.table.shape[1] // block_width(len(system)))
    return (blocks + 1) * (7e-10 * int(system.csr.nnz) + 1e-8 * len(system))


def iterate(system: System, B: Sources, budget: int, refine: bool = True) -> Solution:
    """Solve until the scores are accurate, and each row's largest is the true largest.

    Each run of conjugate gradients may take `budget` steps. A row that is still a close call after
    the last round is either a tie, to about ten digits, or too faint, which the caller must check.
    """
    n, splits = B.lookup.shape
    F = np.empty((splits, n, B.table.shape[1]))
    A = pack(system, B)
    improve = _improver(A, B.label_weight, budget)
    improve(F, B.table, np.arange(splits * F.shape[2]), first=True)
    solution = Solution(F.transpose(1, 0, 2), "iteration", len(A.coarse.scales))
    if not refine:
        return solution
    rounds, largest = _refine(improve, F, B.table, system.reached(B).T)
    return solution._replace(refinements=rounds, largest=largest.T)


def _refine(
    improve: Callable[..., None], F: Array, table: Array, reached: Array
) -> tuple[int, Array]:
    """Refine F in place. Return the number of rounds, and each row's largest score."""
    rounds = 0
    # Rounding the matrix to single precision can spoil the scores even where no label is close.
    error, inaccurate = _errors(improve, F, table, reached)
    while inaccurate.any():
        if rounds == ROUNDS:
            raise NotConverged("refinement does not reduce the error")
        improve(F, table, np.flatnonzero(np.repeat(inaccurate, F.shape[2])))
        error, inaccurate = _errors(improve, F, table, reached)
        rounds += 1

    largest, last_round = np.zeros(error.shape), rounds + ROUNDS
    while (close := _close_calls(F, error, largest)).any() and rounds < last_round:
        improve(F, table, np.flatnonzero(close))
        error *= CONTRACTION
        rounds += 1
    return rounds, largest


def _errors(
    improve: Callable[..., None], F: Array, table: Array, reached: Array
) -> tuple[Array, Array]:
    """An estimated bound on each row's error in each split, and which splits are inaccurate."""
    splits, n, classes = F.shape
    if splits * classes <= block_width(n):
        # Correcting every column costs no more than correcting one, and leaves less error.
        before, after, remaining = F.copy(), F, CONTRACTION
    else:
        # By linearity, one mixed column per split shows where the errors of all its classes lie.
        # Evenly spaced weights would cancel where several classes have the same error.
        mix = (2 ** np.linspace(0, 1, classes) * (-1) ** np.arange(classes))[:, None]
        before, table, remaining = F @ mix, table @ mix, 1
        after = before.copy()
    improve(after, table, np.arange(splits * after.shape[2]))
    error = np.abs(after - before).max(axis=2) * reached
    inaccurate = error.max(axis=1) > ACCURACY * np.abs(after).max(axis=(1, 2))
    # A row's errors, or a whole split's, may cancel by chance, so each gets a typical one too.
    typical = np.sqrt(np.vecdot(error, error) / n)
    error += np.maximum(typical, np.sort(typical)[splits // 2])[:, None]
    error *= SAFETY * remaining * reached
    return error, inaccurate


def _improver(A: PackedSystem, label_weight: float, budget: int) -> Callable[..., None]:
    """A function that solves for some columns of F, or corrects them by their residuals."""
    n = len(A.place)
    # A small label weight leaves the matrix nearly singular, so a small residual hides more error.
    relative_weight = label_weight / A.diagonals[:, 0].mean() if label_weight else 1
    refinement = REFINEMENT * float(np.clip(relative_weight, 1e-2, 1))
    # Small batches show progress on a large graph; on a small one they would cost too much.
    width = block_width(n)
    batch = thread_count() * width * max(1, BATCH_ROWS // n)
    workspaces = [vectors((4, n), width) for _ in range(thread_count())]

    def improve(F: Array, table: Array, columns: Array, first: bool = False) -> None:
        tolerance = TOLERANCE / (10 if n >= LARGE else 1) if first else refinement
        table = np.array(table, float, order="C")

        def solve(share: tuple[Array, Array]) -> bool:
            own, work = share
            precise = work[2:].reshape(-1).view([("lanes", float, width)])
            return solve_columns(A, table, F, own, not first, work, precise, tolerance, budget)

        for start in progress(range(0, len(columns), batch), "solve"):
            part = columns[start : start + batch]
            each = width * -(-len(part) // (width * thread_count()))
            shares = [part[at : at + each] for at in range(0, len(part), each)]
            if not all(in_threads(solve, list(zip(shares, workspaces, strict=False)))):
                raise NotConverged(f"conjugate gradients did not converge in {budget} iterations")

    return improve


@compiled(fastmath=True)
def _close_calls(F: Array, error: Array, largest: Array) -> Array:
    """Which columns of which splits come within the error of being some row's `largest`.

    A row that is decided has its error set to zero, and is not looked at again.
    """
    splits, n, classes = F.shape
    close = np.zeros((splits, classes), np.bool_)
    for split in range(splits):
        for i in range(n):
            if error[split, i] > 0:
                best, rivals = F[split, i, 0], 0
                for c in range(classes):
                    best = max(best, F[split, i, c])
                largest[split, i] = best
                bar = best - error[split, i]
                for c in range(classes):
                    rivals += F[split, i, c] > bar
                if rivals > 1:
                    for c in range(classes):
                        close[split, c] |= F[split, i, c] > bar
                else:
                    error[split, i] = 0
    return close

"""Kernel logistic regression, by Newton's method."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from lapweave.core.fit import Fit
from lapweave.core.graph import Graph
from lapweave.methods.learners._deformed_kernel import cross_validate, fit_loss, kernel_learner
from lapweave.numerics.arrays import Array, Labels
from lapweave.numerics.compiling import compiled

NEWTON_STEPS = 100
SOLVE_TOLERANCE = 1e-12  # of a Newton step's linear system, relative to its right-hand side


def logistic_path(
    K: Array, T: Array, ridges: Sequence[float], tolerance: float = 1e-2
) -> Iterator[tuple[Array, Array, bool]]:
    signs = np.ascontiguousarray(T.T)
    A = np.zeros_like(signs)
    # About as many iterations as cost one factorization. Products are cheaper for many classes.
    budget = (500 + len(K)) * min(len(signs), 8) // 40
    for ridge in ridges:
        try:
            converged, budget = _newton(K, signs, 1 / (2 * ridge), A, tolerance, budget)
        except np.linalg.LinAlgError:
            converged = False
        yield A.T.copy(), np.zeros(len(A)), converged


@kernel_learner("logistic", validate=partial(cross_validate, logistic_path))
def logistic_regression(graph: Graph, y: Labels, **options: Any) -> Fit:
    """Fit a kernel expansion with the logistic loss. It predicts new points."""
    return fit_loss(partial(logistic_path, tolerance=1e-5), graph, y, options)


@compiled(error_model="numpy")
def _newton(
    K: Array, signs: Array, C: float, A: Array, tolerance: float, budget: int
) -> tuple[bool, int]:
    """Minimize C Σ log(1 + exp(-t f)) + ½ aᵀf over f = K a, in place, for each class's row a of A.

    A class ends after a full step that moves no score by more than the tolerance. What error
    remains is about that step's square. Returns whether all converged, and the `budget` of
    conjugate gradient iterations per step, which becomes zero once it has proved too small.
    """
    F, active = A @ K, np.arange(len(A))
    for _ in range(NEWTON_STEPS):
        wrong = 1 / (1 + np.exp(signs[active] * F[active]))
        root = np.sqrt(C * wrong * (1 - wrong))
        residual = C * signs[active] * wrong - A[active]
        # The step (I + WK)⁻¹ residual, in a form that stays symmetric when weights vanish.
        B = root * (residual @ K)
        X, is_solved = _conjugate_gradients(K, root, B, budget)
        for left in np.flatnonzero(~is_solved):
            X[left], budget = _by_cholesky(K, root[left], B[left]), 0
        dA = residual - root * X
        dF = dA @ K
        is_moving = np.zeros(len(active), np.bool_)
        for row, c in enumerate(active):
            largest = np.abs(dF[row]).max()
            is_last = largest <= tolerance
            length = 1.0 if is_last else _step_length(signs[c], C, A[c], F[c], dA[row], dF[row])
            if length == 0 and not largest < 1e-2:
                return False, budget
            A[c] += length * dA[row]
            F[c] += length * dF[row]
            is_moving[row] = length > 0 and not is_last
        active = active[is_moving]
        if not len(active):
            return True, budget
    return False, budget


@compiled()
def _step_length(t: Array, C: float, a: Array, f: Array, da: Array, df: Array) -> float:
    """Halve the step until the objective does not rise; zero if it is flat to rounding."""
    length, value = 1.0, _objective(t, C, a, f)
    while length >= 1e-8:
        if _objective(t, C, a + length * da, f + length * df) <= value:
            return length
        length /= 2
    return 0.0


@compiled()
def _objective(t: Array, C: float, a: Array, f: Array) -> float:
    return float(C * np.logaddexp(0, -t * f).sum() + a @ f / 2)


@compiled(error_model="numpy", fastmath={"reassoc", "contract"})
def _conjugate_gradients(K: Array, root: Array, B: Array, budget: int) -> tuple[Array, Array]:
    """`_by_cholesky` for each row of `root` and B, and whether each was solved within the budget.

    The rows share each product with K, and a strong ridge leaves only a few iterations to do.
    """
    count, n = B.shape
    X, R, P, scaled, Q = np.zeros_like(B), B.copy(), B.copy(), root * B, np.empty_like(B)
    squares = (B * B).sum(axis=1)
    goals = SOLVE_TOLERANCE**2 * squares
    for _ in range(budget):
        if (squares <= goals).all():
            break
        np.dot(scaled, K, Q)
        for c in range(count):
            if squares[c] <= goals[c]:
                continue
            curvature, remaining = 0.0, 0.0
            for i in range(n):
                Q[c, i] = P[c, i] + root[c, i] * Q[c, i]
                curvature += P[c, i] * Q[c, i]
            length = squares[c] / curvature
            for i in range(n):
                X[c, i] += length * P[c, i]
                R[c, i] -= length * Q[c, i]
                remaining += R[c, i] * R[c, i]
            momentum, squares[c] = remaining / squares[c], remaining
            for i in range(n):
                P[c, i] = R[c, i] + momentum * P[c, i]
                scaled[c, i] = root[c, i] * P[c, i]
    return X, squares <= goals


@compiled(fastmath={"reassoc", "contract"})
def _by_cholesky(K: Array, root: Array, b: Array) -> Array:
    """Solve (I + diag(root) K diag(root)) x = b."""
    n = len(b)
    M = np.empty((n, n))
    for i in range(n):
        for j in range(n):
            M[i, j] = root[i] * K[i, j] * root[j]
        M[i, i] += 1
    C, x = np.linalg.cholesky(M), b.copy()
    for j in range(n):
        x[j] /= C[j, j]
        for i in range(j + 1, n):
            x[i] -= C[i, j] * x[j]
    for j in range(n - 1, -1, -1):
        total = 0.0
        for i in range(j + 1, n):
            total += C[i, j] * x[i]
        x[j] = (x[j] - total) / C[j, j]
    return x

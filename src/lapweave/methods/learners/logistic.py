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


def logistic_path(
    K: Array, T: Array, ridges: Sequence[float], tolerance: float = 1e-2
) -> Iterator[tuple[Array, Array, bool]]:
    signs = np.ascontiguousarray(T.T)
    A = np.zeros_like(signs)
    for ridge in ridges:
        try:
            converged = all(
                _newton(K, t, 1 / (2 * ridge), a, tolerance) for t, a in zip(signs, A, strict=True)
            )
        except np.linalg.LinAlgError:
            converged = False
        yield A.T.copy(), np.zeros(len(A)), converged


@kernel_learner("logistic", validate=partial(cross_validate, logistic_path))
def logistic_regression(graph: Graph, y: Labels, **options: Any) -> Fit:
    """Fit a kernel expansion with the logistic loss. It predicts new points."""
    return fit_loss(partial(logistic_path, tolerance=1e-5), graph, y, options)


@compiled(error_model="numpy")
def _newton(K: Array, t: Array, C: float, a: Array, tolerance: float) -> bool:
    """Minimize C Σ log(1 + exp(-t f)) + ½ aᵀf over f = K a, from `a` and in place.

    It ends after a full step that moves no score by more than the tolerance. What error remains
    is about that step's square.
    """
    f = K @ a
    value = _objective(t, C, a, f)
    for _ in range(NEWTON_STEPS):
        wrong = 1 / (1 + np.exp(t * f))
        root = np.sqrt(C * wrong * (1 - wrong))
        residual = C * t * wrong - a
        # The step (I + WK)⁻¹ residual, in a form that stays symmetric when weights vanish.
        da = residual - root * _solve_scaled(K, root, root * (K @ residual))
        df = K @ da
        if np.abs(df).max() <= tolerance:
            a += da
            return True
        length, trial = 1.0, _objective(t, C, a + da, f + df)
        while not trial <= value:
            length /= 2
            trial = _objective(t, C, a + length * da, f + length * df)
            if length < 1e-8:  # the objective is flat to rounding
                return bool(np.abs(df).max() < 1e-2)
        a += length * da
        f, value = f + length * df, trial
    return False


@compiled()
def _objective(t: Array, C: float, a: Array, f: Array) -> float:
    return float(C * np.logaddexp(0, -t * f).sum() + a @ f / 2)


@compiled(fastmath={"reassoc", "contract"})
def _solve_scaled(K: Array, root: Array, b: Array) -> Array:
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

"""Kernel ridge regression, with leave-one-out and leave-a-fold-out scores in closed form."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from lapweave.methods.learners._auto.kernels import GraphKernel, Kernel
from lapweave.numerics.arrays import Array
from lapweave.numerics.distances import squared_norms
from lapweave.numerics.solvers.direct import invert_with_ridge

RIDGE = 0.03  # of the kernel's mean diagonal
FREE_INTERCEPT_FROM = 11  # labels per class


@dataclass(frozen=True, eq=False)
class Regression:
    """The function K[:, basis] A + intercept."""

    A: Array  # in single precision, since one is kept for every candidate
    intercept: Array


def regress(
    kernel: Kernel, rows: Array, T: Array, landmarks: Array | None = None
) -> tuple[Regression, Array]:
    """The fit to the targets T on `rows`, and each row's scores from the fit to all the others.

    The basis is all of the rows, or `rows[landmarks]`.
    """
    variance = intercept_variance(kernel, T)
    K, size = _normalized(kernel, rows, slice(None) if landmarks is None else landmarks)
    K += variance
    A, left_out = _on_all(K, T) if landmarks is None else _on_landmarks(K, T, landmarks)
    return Regression((A / size).astype(np.float32), variance * A.sum(axis=0)), left_out


def scores_without(kernel: Kernel, rows: Array, T: Array, folds: list[Array]) -> Array:
    """All points' scores from a fit without each fold of the rows: n by folds by classes."""
    variance = intercept_variance(kernel, T)
    K, size = _normalized(kernel, rows, slice(None))
    B = invert_with_ridge((K + variance).T, RIDGE)
    full = B @ T
    A = np.hstack([full - B[:, f] @ np.linalg.solve(B[np.ix_(f, f)], full[f]) for f in folds])
    F = kernel.expand(rows, A / size)[0] + variance * A.sum(axis=0)
    return F.reshape(len(F), len(folds), -1)


def intercept_variance(kernel: Kernel, T: Array) -> float:
    """The intercept's prior variance: how freely a fit may favor one class everywhere.

    On a graph, a few labels cannot tell how large the classes are, and assuming equal sizes is the
    safer error, as in Poisson learning. More labels can tell.
    """
    labeled, classes = T.shape
    if not isinstance(kernel, GraphKernel):
        return 1.0
    return min(labeled / classes / FREE_INTERCEPT_FROM, 1.0) ** 2


def _normalized(kernel: Kernel, rows: Array, basis: Array | slice) -> tuple[Array, float]:
    K = kernel.block(rows, rows[basis])
    size = float(K[basis].diagonal().mean())
    if size <= 0:  # the rows are all alike to this kernel
        size = np.inf
    K /= size
    return K, size


def _on_all(K: Array, T: Array) -> tuple[Array, Array]:
    """With B = (K + ridge I)⁻¹, row i left out scores t_i - (BT)_i / B_ii."""
    # K is symmetric, and its transpose has the layout in which LAPACK needs no copy.
    B = invert_with_ridge(K.T, RIDGE)
    A = B @ T
    return A, T - A / B.diagonal()[:, None]


def _on_landmarks(K: Array, T: Array, landmarks: Array) -> tuple[Array, Array]:
    """Ridge regression on the Nyström features of the landmarks."""
    values, V = linalg.eigh(K[landmarks], check_finite=False, driver="evd")
    significant = values > 1e-6 * values[-1]
    to_coordinates = V[:, significant] / np.sqrt(values[significant])
    slopes, left_out = LeastSquares(K @ to_coordinates, RIDGE).fit(T)
    return to_coordinates @ slopes, left_out


class LeastSquares:
    """Ridge regression on the columns of R, ready for any targets."""

    def __init__(self, R: Array, ridge: float) -> None:
        self.C = linalg.cholesky(R.T @ R + ridge * np.eye(R.shape[1]), lower=True)
        # The hat matrix is Z Zᵀ.
        self.Z = linalg.solve_triangular(self.C, R.T, lower=True, check_finite=False).T
        self.leverage = squared_norms(self.Z)[:, None]

    def fit(self, T: Array) -> tuple[Array, Array]:
        """The slopes, and each row's prediction from the other rows."""
        w = self.Z.T @ T
        slopes = linalg.solve_triangular(self.C, w, lower=True, trans="T", check_finite=False)
        return slopes, (self.Z @ w - self.leverage * T) / (1 - self.leverage)

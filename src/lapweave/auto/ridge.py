"""Kernel ridge regression, with each labeled point's leave-one-out scores in closed form."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from lapweave.arrays import Array
from lapweave.auto.kernels import Kernel
from lapweave.distances import squared_norms

RIDGE = 0.03  # of the kernel's mean diagonal


@dataclass(frozen=True, eq=False)
class Regression:
    """The function K[:, basis] A + intercept."""

    A: Array
    intercept: Array
    left_out: Array  # each row's scores from the fit to all the others


def regress(kernel: Kernel, rows: Array, T: Array, landmarks: Array | None = None) -> Regression:
    """Fit the targets T on `rows`. The basis is those rows, or the ones at the `landmarks` places."""
    basis = slice(None) if landmarks is None else landmarks
    K = kernel.block(rows, rows[basis])
    size = float(K[basis].diagonal().mean())
    size = size if size > 0 else 1.0
    K /= size
    K += kernel.intercept_variance
    A, left_out = _on_all(K, T) if landmarks is None else _on_landmarks(K, T, landmarks)
    return Regression(A / size, kernel.intercept_variance * A.sum(axis=0), left_out)


def _on_all(K: Array, T: Array) -> tuple[Array, Array]:
    """With B = (K + ridge I)⁻¹, row i left out scores t_i - (BT)_i / B_ii."""
    K.flat[:: len(K) + 1] += RIDGE
    B = linalg.inv(K, overwrite_a=True, check_finite=False, assume_a="pos")
    A = B @ T
    return A, T - A / B.diagonal()[:, None]


def _on_landmarks(K: Array, T: Array, landmarks: Array) -> tuple[Array, Array]:
    """In Nyström's coordinates, row i left out has its residual divided by 1 - leverage."""
    values, V = linalg.eigh(K[landmarks], check_finite=False, driver="evd")
    significant = values > 1e-6 * values[-1]
    to_coordinates = V[:, significant] / np.sqrt(values[significant])
    R = K @ to_coordinates
    C = linalg.cholesky(R.T @ R + RIDGE * np.eye(R.shape[1]), lower=True)
    # In these coordinates the hat matrix is Z Zᵀ.
    Z = linalg.solve_triangular(C, R.T, lower=True, overwrite_b=True, check_finite=False).T
    w, leverage = Z.T @ T, squared_norms(Z)[:, None]
    A = to_coordinates @ linalg.solve_triangular(C, w, lower=True, trans="T")
    return A, T - (T - Z @ w) / (1 - leverage)

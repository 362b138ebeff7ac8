"""Checking that a user's or a plugin's matrix is symmetric and positive semi-definite."""

import numpy as np
from scipy import linalg, sparse

from lapweave._utils.errors import InputError
from lapweave.numerics.arrays import Matrix, dense, is_symmetric, largest_entry

ROUNDING = 1e-6  # of the largest entry; enough for a matrix computed in single precision
FACTORIZE_UP_TO = 1000
STEPS = 50


def require_regularizer(L: Matrix, what: str) -> None:
    if not is_symmetric(L):
        raise InputError(f"{what} is not symmetric")
    if cause := _why_indefinite(L):
        raise InputError(f"{what} is not positive semi-definite: {cause}")


def _why_indefinite(L: Matrix) -> str | None:
    diagonal, largest = L.diagonal(), largest_entry(L)
    if (abs(L) @ np.ones(len(diagonal)) - 2 * diagonal).max() <= ROUNDING * largest:
        return None  # diagonally dominant, as every graph Laplacian is
    if diagonal.min() < -ROUNDING * largest:
        return "its diagonal has negative entries. Is its sign reversed? A Laplacian is D - W"
    shifted = L / largest + sparse.diags_array(np.full(len(diagonal), 10 * ROUNDING))
    if not _has_negative_direction(shifted):
        return None
    if L.min() >= 0:
        return "it looks like the edge weights W. Their Laplacian is D - W"
    return "it has a negative eigenvalue, so it would reward rough scores without limit"


def _has_negative_direction(A: Matrix) -> bool:
    """Exact for a small matrix. In a large one, a tiny negative eigenvalue can be missed."""
    if A.shape[0] <= FACTORIZE_UP_TO:
        return bool(linalg.lapack.dpotrf(dense(A))[1])
    # Conjugate gradients meet negative curvature as soon as their Krylov space holds any.
    residual = direction = np.random.default_rng(0).standard_normal(int(A.shape[0]))
    for _ in range(STEPS):
        product, before = A @ direction, residual @ residual
        if (curvature := direction @ product) <= 0:
            return True
        residual = residual - before / curvature * product
        if residual @ residual < 1e-20:
            break
        direction = residual + (residual @ residual) / before * direction
    return False

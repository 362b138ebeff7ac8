"""Squared distances, for dense and sparse features alike."""

import numpy as np
from scipy import sparse

from lapweave.numerics.arrays import Array, Features, dense

# Distances this close are ties, so that rescaling the features cannot reorder them by rounding.
TIE = 1e-10


def squared_norms(X: Features) -> Array:
    if isinstance(X, np.ndarray):
        return np.einsum("ij,ij->i", X, X)
    # Summed in the order of a sparse product, so that a row is exactly 0 from its copy.
    return X.power(2) @ np.ones(X.shape[1])


def unit_length(X: Features) -> Features:
    """Scale each row to length one; a zero row stays zero."""
    # Dividing by the largest entry first makes exact multiples of a row into exact copies.
    largest = abs(X).max(axis=1)
    X = _rows_divided(X, largest if isinstance(X, np.ndarray) else largest.toarray().ravel())
    return _rows_divided(X, np.sqrt(squared_norms(X)))


def _rows_divided(X: Features, by: Array) -> Features:
    by = np.where(by == 0, 1, by)
    if isinstance(X, np.ndarray):
        return X / by[:, None]
    return sparse.csr_array((X.data / by.repeat(np.diff(X.indptr)), X.indices, X.indptr), X.shape)


def total_variance(X: Features) -> float:
    """Half the mean squared distance between two rows, or 1 if all rows are equal."""
    mean = X.mean(axis=0)
    if isinstance(X, np.ndarray):
        return float(squared_norms(X - mean).mean()) or 1.0
    # Not E[x²] - E[x]², which a column with a large offset would cancel to noise.
    zeros = X.shape[0] - np.bincount(X.indices, minlength=X.shape[1])
    return float(np.sum((X.data - mean[X.indices]) ** 2) + zeros @ mean**2) / X.shape[0] or 1.0


def squared_distances(A: Features, B: Features) -> Array:
    """From each row of A to each row of B, computed through inner products."""
    if isinstance(A, np.ndarray) and isinstance(B, np.ndarray):
        center = B.mean(axis=0)  # a large offset would cancel the distances' digits
        A, B = (A - center,) * 2 if A is B else (A - center, B - center)
    D = dense(A @ B.T)
    D *= -2
    D += squared_norms(A)[:, None]
    D += squared_norms(B)
    return np.maximum(D, 0, out=D)

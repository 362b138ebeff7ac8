"""Squared distances, for dense and sparse features alike."""

import numpy as np
from scipy import sparse

from lapweave.arrays import Array, Features, dense


def squared_norms(X: Features) -> Array:
    if isinstance(X, np.ndarray):
        return np.einsum("ij,ij->i", X, X)
    # Summed in the order of a sparse product, so that a row is exactly 0 from its copy.
    return X.power(2) @ np.ones(X.shape[1])


def unit_length(X: Features) -> Features:
    """Scale each row to length one; a zero row stays zero."""
    lengths = np.sqrt(squared_norms(X))
    lengths[lengths == 0] = 1
    return (
        X / lengths[:, None] if isinstance(X, np.ndarray) else sparse.diags_array(1 / lengths) @ X
    )


def total_variance(X: Features) -> float:
    """Half the mean squared distance between two rows, or 1 if all rows are equal."""
    mean = X.mean(axis=0)
    if isinstance(X, np.ndarray):
        return float(squared_norms(X - mean).mean()) or 1.0
    return float(squared_norms(X).mean() - mean @ mean) or 1.0


def inner_products(A: Features, B: Features) -> Array:
    return dense(A @ B.T)


def squared_distances(A: Features, B: Features) -> Array:
    """All pairs, through inner products."""
    if isinstance(A, np.ndarray) and isinstance(B, np.ndarray):
        center = B.mean(axis=0)  # a large offset would cancel the distances' digits
        A, B = (A - center,) * 2 if A is B else (A - center, B - center)
    D = inner_products(A, B)
    D *= -2
    D += squared_norms(A)[:, None]
    D += squared_norms(B)
    return np.maximum(D, 0, out=D)

"""The array types that methods share, and the checks of users' arrays."""

import warnings
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from lapweave._utils.errors import InputError
from lapweave._utils.memory import require_memory

Array: TypeAlias = np.ndarray
Features: TypeAlias = np.ndarray | sparse.csr_array  # n by d
Matrix: TypeAlias = np.ndarray | sparse.csr_array  # n by n
Labels: TypeAlias = np.ndarray  # integers, UNLABELED where unknown

UNLABELED = -1
BLOCK_VALUES = 2**21


def as_features(X: Any) -> Features:
    """Return finite double-precision rows, sparse only where that saves real memory."""
    if np.iscomplexobj(X):
        raise InputError("features must be real numbers, not complex ones")
    try:
        X = sparse.csr_array(X, dtype=float) if sparse.issparse(X) else np.asarray(X, float, "C")
    except (TypeError, ValueError) as error:
        raise InputError(f"features must be numbers: {error}") from error
    if X.ndim != 2 or 0 in X.shape:
        raise InputError(f"features must be a table with a row per point; got shape {X.shape}")
    if sparse.issparse(X) and X.shape[0] * X.shape[1] <= max(BLOCK_VALUES, 10 * X.nnz):
        X = X.toarray()
    largest = max(X.max(), -X.min())
    if not np.isfinite(largest):
        entries = sparse.coo_array(X)
        row, column = (axis[~np.isfinite(entries.data)][0] for axis in entries.coords)
        raise InputError(f"the feature at row {row}, column {column} (from 0) is NaN or infinite")
    if largest and not 1e-100 < largest < 1e100:
        raise InputError(f"features of size {largest:.0e} cannot be squared; rescale them")
    return X


def as_matrix(L: Any, what: str, n: int | None = None) -> Matrix:
    L = sparse.csr_array(L, dtype=float) if sparse.issparse(L) else np.asarray(L, float)
    if L.ndim != 2 or L.shape[0] != L.shape[1]:
        raise InputError(f"{what} must be square; got shape {L.shape}")
    if not np.isfinite(L.data if sparse.issparse(L) else L).all():
        raise InputError(f"{what} holds NaN or infinite values")
    if n not in (None, L.shape[0]):
        raise InputError(f"{what} has {L.shape[0]} rows for {n} points")
    return L


def as_edge_weights(W: Any) -> sparse.csr_array:
    """Check a user's graph for negative weights, drop its loops and make it symmetric."""
    W = sparse.csr_array(as_matrix(W, "a graph"))
    if W.min() < 0:
        raise InputError("a graph's weights must not be negative")
    W = W - sparse.diags_array(W.diagonal(), format="csr")
    both = W.maximum(W.T)
    # Edge by edge, and with room for weights that were computed in single precision.
    if (abs(W - W.T) - 1e-5 * both).max() > 0:
        warnings.warn("the graph is directed; each edge now counts both ways", stacklevel=2)
    return both


def read_only(A: Any) -> Any:
    """A new array, dense or sparse, that shares A's values and cannot change them."""
    if isinstance(A, np.ndarray):
        A = A.view()
        A.flags.writeable = False
        return A
    if not A.has_canonical_format:  # SciPy would later try to sort it in place
        A = A.copy()
        A.sum_duplicates()
    shared = sparse.csr_array(tuple(map(read_only, (A.data, A.indices, A.indptr))), A.shape)
    shared.has_canonical_format = True
    return shared


class ReadOnlyArrays:
    """A base for frozen dataclasses, which makes their dense and sparse arrays read-only too."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray) or sparse.issparse(value):
                object.__setattr__(self, name, read_only(value))


def is_symmetric(L: Matrix) -> bool:
    return largest_entry(L - L.T) <= 1e-8 * largest_entry(L)


def largest_entry(A: Matrix) -> float:
    """In absolute value."""
    return float(np.abs(A if isinstance(A, np.ndarray) else A.data).max(initial=0))


def dense(A: Features) -> Array:
    if isinstance(A, np.ndarray):
        return A
    require_memory(8 * A.shape[0] * A.shape[1], f"a dense {A.shape} array", "use fewer points")
    return A.toarray()


def one_hot(y: Labels, classes: int | None = None) -> Array:
    """Add a last axis that marks each label's class; unlabeled rows are zero."""
    return (y[..., None] == np.arange(classes or y.max() + 1)).astype(float)


def indicator(groups: Array, count: int | None = None, dtype: type = float) -> sparse.csr_array:
    """A sparse matrix with a one at (i, g) for the group, or each of the groups, in `groups[i]`."""
    starts = np.arange(0, groups.size + 1, groups[0].size)
    shape = None if count is None else (len(groups), count)
    return sparse.csr_array((np.ones(groups.size, dtype), groups.ravel(), starts), shape)


def blocks(rows: int, values_per_row: int) -> Iterator[slice]:
    """Cut `rows` into slices whose temporary arrays stay small."""
    step = max(1, BLOCK_VALUES // max(1, values_per_row))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))

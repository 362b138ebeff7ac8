"""Checks on what a file's arrays may do to compiled code, which trusts its indices and shapes."""

from dataclasses import dataclass
from typing import Any

from scipy import sparse

from lapweave.numerics.arrays import Array, Features

# The saved classes that search neighbors: the rows that each searches, and its queries for X.
SEARCHES = {
    "neighbor mean": lambda step, X: (step.X, X),
    "smoothed regression": lambda step, X: (step.X, X),
    "label distance": lambda step, X: (step.labeled, step.scaling(X)),
}
# Beyond this, distances overflow, and a k-d tree answers with an index past the last row.
LARGEST = 1e150


@dataclass(frozen=True, eq=False)
class CheckedSearch:
    """One of the `SEARCHES`, as it is loaded from a file."""

    name: str
    step: Any

    def __call__(self, X: Features) -> Array:
        rows, queries = SEARCHES[self.name](self.step, X)
        if rows.ndim != 2 or queries.shape[1:] != rows.shape[1:]:
            raise ValueError(f"rows of shape {queries.shape} are sought among {rows.shape}")
        for A in rows, queries:
            if not max(A.max(), -A.min()) < LARGEST:
                raise ValueError("some features are too large to be squared, or are NaN")
        return self.step(X)


def checked_sparse(data: Array, indices: Array, indptr: Array, shape: Any) -> sparse.csr_array:
    if indices.dtype.kind != "i" or indptr.dtype.kind != "i":
        raise ValueError("a sparse matrix has indices that are not integers")
    matrix = sparse.csr_array((data, indices, indptr), shape=tuple(shape))
    matrix.check_format(full_check=True)
    # SciPy skips this test if the last pointer says that there are no entries.
    if matrix.ndim != 2 or (matrix.indptr[1:] < matrix.indptr[:-1]).any():
        raise ValueError("a sparse matrix has rows that end before they start")
    return matrix

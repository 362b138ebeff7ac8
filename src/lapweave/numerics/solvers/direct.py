"""Direct solves: a sparse factorization per split, or one dense inverse for all of them."""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import splu

from lapweave._utils.caching import shared
from lapweave._utils.errors import InputError
from lapweave._utils.memory import require_memory
from lapweave.numerics.arrays import Array, dense
from lapweave.numerics.solvers.system import Solution, Sources, System

DENSE_UP_TO = 8000
# Added to an entry this much larger than itself, a number keeps only two or three digits.
PRECISION_LIMIT = 1e13


def factorize_and_solve(L: sparse.csr_array, u: Array, B: Array) -> Array:
    """(L + diag u)⁻¹ B by sparse LU, accurate even where scores span hundreds of decades."""
    A = (L + sparse.diags_array(u)).tocsc()
    options = {"SymmetricMode": True}
    try:
        factors = splu(A, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options=options)
    except RuntimeError as error:
        if "singular" not in str(error):  # SuperLU also reports a lack of memory this way
            raise
        raise InputError(
            "the matrix is singular in double precision: it is not positive semi-definite, "
            "or its entries are too large beside `label_weight`"
        ) from error
    return factors.solve(B)


def solve_by_factorization(system: System, B: Sources) -> Solution:
    n, splits = B.lookup.shape
    if B.label_weight:
        F = np.zeros((n, splits, B.table.shape[1]))
        solve_rows(F, system.reached(B), system, B)
    else:  # all splits have the same matrix
        columns = np.hstack([B.of(slice(None), split) for split in range(splits)])
        F = factorize_and_solve(system.csr, np.full(n, system.ridge), columns)
    return Solution(F.reshape(n, splits, -1), "factorization")


def solve_rows(F: Array, pending: Array, system: System, B: Sources) -> None:
    """Solve for each split's pending rows of F in place, given its other rows."""
    for split in np.flatnonzero(pending.any(axis=0)).tolist():
        rows = np.flatnonzero(pending[:, split])
        F[rows, split] = 0
        L = system.csr[rows]
        u = np.where(B.lookup[rows, split] >= 0, B.label_weight or system.ridge, system.ridge)
        F[rows, split] = factorize_and_solve(L[:, rows], u, B.of(rows, split) - L @ F[:, split])


def factorization_seconds(system: System) -> float:
    """A rough cost of one sparse factorization, from the matrix's bandwidth."""
    L = system.csr
    place = np.argsort(reverse_cuthill_mckee(L, symmetric_mode=True))
    filled = np.flatnonzero(np.diff(L.indptr))
    band = place[filled] - np.minimum.reduceat(place[L.indices], L.indptr[filled])
    return 5e-4 + 1e-7 * L.nnz + 1e-10 * float(np.sum(band.astype(float) ** 2))


def inverse_seconds(system: System, B: Sources) -> float:
    """A rough cost of `solve_by_inverse`, or infinity where it cannot be used."""
    n = len(system)
    if not B.label_weight or (n > DENSE_UP_TO and sparse.issparse(system.L)):
        return np.inf
    if system.diagonal.max() > PRECISION_LIMIT * system.ridge:  # without it, L is singular
        return np.inf
    count = (B.lookup >= 0).sum(axis=0).astype(float)
    return 2e-11 * n**3 + 2e-8 * n**2 + float(np.sum(1e-11 * count**3 + 3e-9 * n * count))


def green_function(system: System) -> Array:
    """G = (L + ridge I)⁻¹, as a dense matrix."""
    n = len(system)
    require_memory(24 * n**2, f"a dense solve on {n:,} points", "use a sparse regularizer")
    return invert_with_ridge(dense(system.L).copy(), system.ridge)


_shared_green_function = shared()(green_function)


def invert_with_ridge(A: Array, ridge: float) -> Array:
    """(A + ridge I)⁻¹ for a positive semi-definite A, which is overwritten."""
    A.flat[:: len(A) + 1] += ridge
    return linalg.inv(A, overwrite_a=True, check_finite=False, assume_a="pos")


def capacitance(system: System, rows: Array, label_weight: float) -> Array:
    """The small matrix that the Woodbury identity inverts, when `rows` are labeled."""
    G = _shared_green_function(system)
    return G[np.ix_(rows, rows)] + np.eye(len(rows)) / (label_weight - system.ridge)


def solve_by_inverse(system: System, B: Sources) -> Solution:
    """Each split's labels are a low-rank update of one Green's function (Woodbury identity)."""
    F = np.empty((*B.lookup.shape, B.table.shape[1]))
    for split, lookup in enumerate(B.lookup.T):
        rows = np.flatnonzero(lookup >= 0)
        C = capacitance(system, rows, B.label_weight)
        factor = linalg.cho_factor(C, overwrite_a=True, check_finite=False)
        coefficients = linalg.cho_solve(factor, B.of(rows, split)) / (B.label_weight - system.ridge)
        F[:, split] = _shared_green_function(system)[rows].T @ coefficients
    return Solution(F, "inverse")

"""Direct solves: a sparse factorization per split, or one dense inverse for all of them."""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import splu

from lapweave._utils.caching import shared
from lapweave._utils.errors import InputError
from lapweave._utils.memory import require_memory
from lapweave.numerics.arrays import Array, dense
from lapweave.numerics.solvers.system import Anchors, System

DENSE_UP_TO = 8000
# Added to an entry this much larger than itself, a number keeps only two or three digits.
OUTWEIGHED = 1e13


def factorize_and_solve(L: sparse.csr_array, u: Array, B: Array) -> Array:
    """(L + diag u)⁻¹ B. This defines the answer, also where scores span hundreds of decades."""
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


def factorization_seconds(system: System) -> float:
    """A rough cost of one sparse factorization, from the matrix's band."""
    L, place = system.csr, np.argsort(system.order)
    filled = np.flatnonzero(np.diff(L.indptr))
    band = place[filled] - np.minimum.reduceat(place[L.indices], L.indptr[filled])
    return 5e-4 + 1e-7 * L.nnz + 1e-10 * float(np.sum(band.astype(float) ** 2))


def inverse_seconds(system: System, anchors: Anchors) -> float:
    if len(system) > DENSE_UP_TO and sparse.issparse(system.L):
        return np.inf
    if system.L.diagonal().max() > OUTWEIGHED * system.leak:  # only the leak makes L invertible
        return np.inf
    n, count = len(system), anchors.at.sum(axis=0).astype(float)
    return 2e-11 * n**3 + 2e-8 * n**2 + float(np.sum(1e-11 * count**3 + 3e-9 * n * count))


@shared()
def green(system: System) -> Array:
    """G = (L + leak I)⁻¹."""
    n = len(system)
    require_memory(24 * n**2, f"a dense solve on {n:,} points", "use a sparse regularizer")
    A = dense(system.L).copy()
    A.flat[:: n + 1] += system.leak
    return linalg.inv(A, overwrite_a=True, check_finite=False, assume_a="pos")


def capacitance(system: System, rows: Array, weight: float) -> Array:
    """G on the anchored rows, plus the slack of their anchors."""
    return green(system)[np.ix_(rows, rows)] + np.eye(len(rows)) / (weight - system.leak)


def solve_through_inverse(system: System, rows: Array, weight: float, B: Array) -> Array:
    """One split's solution, by Woodbury's identity; B is given on the anchored rows."""
    factor = linalg.cho_factor(
        capacitance(system, rows, weight), overwrite_a=True, check_finite=False
    )
    sources = linalg.cho_solve(factor, B) / (weight - system.leak)
    return green(system)[rows].T @ sources

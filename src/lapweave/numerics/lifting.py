"""Turning a matrix on the distinct rows into one on all rows."""

import numpy as np
from scipy import sparse

from lapweave._utils.memory import require_memory
from lapweave.numerics.arrays import Array, Matrix

STIFFNESS = 100


def lifted(L: Matrix, index: Array, stiffness: float = STIFFNESS) -> Matrix:
    """The matrix in which row i is a copy of L's row `index[i]`.

    Its energy is L's on the copies' means, plus each copy's squared distance from that mean, times
    `stiffness` times L's diagonal. All copies are treated alike, and a Laplacian remains one.
    """
    if np.array_equal(index, np.arange(L.shape[0])):
        return L
    counts, diagonal = np.bincount(index).astype(float), L.diagonal()
    entries = counts @ ((L != 0) @ counts + counts) if sparse.issparse(L) else len(index) ** 2
    what = (
        f"a matrix with a row for each of {len(index):,} points, {len(counts):,} of them distinct,"
    )
    require_memory(36 * entries, what, "use a built-in learner, or remove the repeated rows")
    springs = stiffness * np.where(diagonal > 0, diagonal, diagonal.mean() or 1) * (counts > 1)
    if isinstance(L, np.ndarray):
        between = L / np.outer(counts, counts)
    else:
        between = L.tocoo(copy=True)
        between.data /= counts[between.row] * counts[between.col]
        between = between.tocsr()
    between = between - sparse.diags_array(springs / counts)
    return between[index][:, index] + sparse.diags_array(springs[index])

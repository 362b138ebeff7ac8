"""Patch alignment (Zhang, Tao, Li and Yang 2009): a small matrix per patch, summed into one."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from lapweave._utils.memory import require_memory
from lapweave.numerics.arrays import Array, Features, blocks
from lapweave.numerics.neighbors.search import Neighbors

GROUP_VALUES = 2**27


def sum_patches(neighbors: Neighbors, local: Callable[[Array], Array]) -> sparse.csr_array:
    """Sum a small matrix for each patch into one sparse matrix: Σ S_i L_i S_iᵀ.

    A patch is a point followed by its neighbors, and S_i selects the points of patch i. If rows
    repeat, each L_i is weighted by its point's `neighbors.importance`.

    Parameters
    ----------
    neighbors : Neighbors
        The k neighbors of each of n points, as a regularizer is given them.
    local : callable
        Given the indices of m patches, of shape (m, size), it returns their matrices L_i, of shape
        (m, size, size), which are then symmetrized. It is called on a batch at a time. The size is
        k + 1, or with mutual neighbors anything from 1 to that.

    Returns
    -------
    csr_array of shape (n, n)
        Symmetric, and positive semi-definite if every L_i is.

    Examples
    --------
    Penalize the scores' variation about their mean within each patch:

    >>> import numpy as np
    >>> from lapweave.numerics.neighbors.search import search
    >>> from lapweave.patches import sum_patches
    >>> def centering(patches):
    ...     m, size = patches.shape
    ...     return np.tile(np.eye(size) - 1 / size, (m, 1, 1))
    >>> neighbors = search(np.array([[0.0], [1.0], [3.0]]), k=1)
    >>> sum_patches(neighbors, centering).toarray()
    array([[ 1. , -1. ,  0. ],
           [-1. ,  1.5, -0.5],
           [ 0. , -0.5,  0.5]])
    """
    n = len(neighbors.indices)
    width = neighbors.k + 1
    require_memory(20 * n * min(n, width**2), f"patches of {width} among {n:,} points", "lower k")
    sums = []
    for patches in neighbors.patches_by_size():
        size = patches.shape[1]
        for group in np.array_split(patches, 1 + patches.size * size // GROUP_VALUES):
            matrices = np.empty((len(group), size, size))
            for part in blocks(len(group), 8 * size**2):
                M = local(group[part])
                matrices[part] = (M + M.mT) / 2  # so that the sum is symmetric to the last bit
            if neighbors.counts is not None:
                matrices *= neighbors.importance[group[:, 0], None, None]
            sums.append(_scattered(matrices, group, n))
    return sum(sums[1:], sums[0])


def _scattered(local: Array, patches: Array, n: int) -> sparse.csr_array:
    # A sparse product adds up the repeated entries without sorting them.
    width = patches.shape[1]
    points = patches.astype(np.int32)
    starts = np.arange(patches.size + 1, dtype=np.int32 if local.size < 2**31 else np.int64)
    columns = np.repeat(points, width, axis=0).ravel()
    rows = sparse.csr_array((np.ravel(local), columns, starts * width), (patches.size, n))
    select = sparse.csc_array((np.ones(patches.size), points.ravel(), starts), (n, patches.size))
    return select.tocsr() @ rows


def offset_grams(X: Features, patches: Array) -> Array:
    """Each patch's Gram matrix, with its first point as the origin."""
    count, width = patches.shape
    G = np.empty((count, width, width))
    if isinstance(X, np.ndarray):
        for part in blocks(count, 16 * width * X.shape[1]):
            Z = X[patches[part]]
            Z -= Z[:, :1].copy()
            G[part] = Z @ Z.mT
        return G
    for part in blocks(count, width * (1 + X.nnz // X.shape[0])):
        G[part] = _sparse_grams(X, patches[part])
    return G - G[:, :1] - G[:, :, :1] + G[:, :1, :1]


def _sparse_grams(X: sparse.csr_array, patches: Array) -> Array:
    # Giving each patch columns of its own makes one product block-diagonal.
    count, width = patches.shape
    Z = X[patches.ravel()].tocoo()
    _, columns = np.unique(Z.row // width * np.int64(X.shape[1]) + Z.col, return_inverse=True)
    Z = sparse.csr_array((Z.data, (Z.row, columns)), (patches.size, len(columns) + 1))
    products = (Z @ Z.T).tocoo()
    G = np.zeros((patches.size, width))
    G[products.row, products.col % width] = products.data
    return G.reshape(count, width, width)


def centered_grams(X: Features, patches: Array) -> Array:
    """Each patch's Gram matrix, with its mean as the origin."""
    G = offset_grams(X, patches)
    means = G.mean(axis=2, keepdims=True)
    G -= means
    G -= means.mT - means.mean(axis=1, keepdims=True)
    return G

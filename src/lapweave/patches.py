"""Patch alignment: small matrices, one per patch, summed into one sparse matrix."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from lapweave._utils.memory import require_memory
from lapweave.numerics.arrays import Array, Features, blocks
from lapweave.numerics.neighbors.search import Neighbors

GROUP_VALUES = 2**27


def sum_patches(neighbors: Neighbors, local: Callable[[Array], Array]) -> sparse.csr_array:
    """Align `local(patches)` over all patches, a block of equally large ones at a time."""
    n, width = len(neighbors.indices), neighbors.k + 1
    require_memory(20 * n * min(n, width**2), f"patches of {width} among {n:,} points", "lower k")
    sums = []
    for patches in neighbors.patches_by_size():
        size = patches.shape[1]
        for group in np.array_split(patches, 1 + patches.size * size // GROUP_VALUES):
            matrices = np.empty((len(group), size, size))
            for part in blocks(len(group), 8 * size**2):
                matrices[part] = _symmetrized(local(group[part]))
            if neighbors.counts is not None:
                matrices *= neighbors.importance[group[:, 0], None, None]
            sums.append(_scattered(matrices, group, n))
    return sum(sums[1:], sums[0])


def align(local: Array, patches: Array) -> sparse.csr_array:
    """Sum S_i L_i S_iᵀ, where S_i selects patch i's points and each point has a patch."""
    return _scattered(_symmetrized(local), patches, len(patches))


def _symmetrized(local: Array) -> Array:
    """Entries ij and ji are then summed alike, so the whole is symmetric to the last bit."""
    return (local + local.mT) / 2


def _scattered(local: Array, patches: Array, n: int) -> sparse.csr_array:
    # A sparse product adds up the repeated entries without sorting them.
    width, members = patches.shape[1], patches.astype(np.int32)
    starts = np.arange(patches.size + 1, dtype=np.int32 if local.size < 2**31 else np.int64)
    columns = np.repeat(members, width, axis=0).ravel()
    rows = sparse.csr_array((np.ravel(local), columns, starts * width), (patches.size, n))
    select = sparse.csc_array((np.ones(patches.size), members.ravel(), starts), (n, patches.size))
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

"""The Hessian energy of Hessian eigenmaps (Donoho and Grimes 2003)."""

import numpy as np

from lapweave._utils.errors import InputError
from lapweave.core.options import Count
from lapweave.core.registry import regularizer
from lapweave.numerics.arrays import Array, Features, Matrix
from lapweave.numerics.distances import TIE
from lapweave.numerics.neighbors.search import Neighbors
from lapweave.patches import centered_grams, sum_patches

FLAT = 1e-12  # a direction with this share of the largest variance has none
TIE_BREAK = 1e-5


@regularizer("hessian")
def hessian_energy(X: Features, neighbors: Neighbors, *, dim: Count = 2) -> Matrix:
    """Penalize curvature along the data, so that locally linear scores cost nothing.

    With V the `dim` tangent coordinates of a point's neighbors, orthonormalize [1, V, V_r∘V_s]
    and add HHᵀ for the quadratic columns H.
    """
    r, s = np.triu_indices(dim)
    needed = 1 + dim + len(r)
    if neighbors.k < needed:
        raise InputError(
            f"hessian with dim={dim} needs k of at least {needed}; "
            f"got {neighbors.k}, among {X.shape[0]} distinct rows"
        )
    if dim > X.shape[1]:
        raise InputError(f"hessian's dim={dim} is more than the {X.shape[1]} feature(s)")

    def local(patches: Array) -> Array:
        count, width = patches.shape
        energy = np.zeros((count, width, width))
        if width > needed:
            V = _tangent_coordinates(centered_grams(X, patches[:, 1:]), dim)
            columns = np.dstack([np.ones((count, width - 1)), V, V[:, :, r] * V[:, :, s]])
            H = _orthonormalized(columns)[:, :, 1 + dim :]
            energy[:, 1:, 1:] = H @ H.mT
        return energy

    return sum_patches(neighbors, local)


def _tangent_coordinates(G: Array, dim: int) -> Array:
    spread, V = np.linalg.eigh(G)
    # On a lattice, the last direction kept can tie with the next. Nearer neighbors then count more.
    last, following = spread[:, -dim], spread[:, -dim - 1]
    tied = (last > FLAT * spread[:, -1]) & (last - following < TIE * last)
    weights = 1 + TIE_BREAK / np.sqrt(np.arange(1, G.shape[1] + 1))
    V[tied] = np.linalg.eigh(G[tied] * weights * weights[:, None])[1] / weights[:, None]
    # Points on a line lack a direction; its vector would be noise.
    return V[:, :, -dim:] * (spread[:, -dim:] > FLAT * spread[:, -1:])[:, None]


def _orthonormalized(columns: Array) -> Array:
    """Gram-Schmidt on each matrix of a stack. Unlike QR, it zeroes a dependent column."""
    Q = np.ascontiguousarray(columns.transpose(2, 0, 1))
    for j, column in enumerate(Q):
        for earlier in Q[:j]:
            column -= np.einsum("ij,ij->i", earlier, column)[:, None] * earlier
        length = np.sqrt(np.einsum("ij,ij->i", column, column))[:, None]
        column /= np.where(length > 1e-7, length, np.inf)
    return Q.transpose(1, 2, 0)

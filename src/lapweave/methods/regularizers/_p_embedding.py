"""The p-Laplacian's eigenvectors, by gradient descent from the Laplacian's (Luo et al. 2010)."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Le
from scipy import sparse

from lapweave._utils.caching import remember
from lapweave._utils.memory import require_memory
from lapweave.core.points import Points
from lapweave.methods.regularizers._power import power
from lapweave.numerics.arrays import Array, Features
from lapweave.numerics.compiling import compiled
from lapweave.numerics.neighbors.search import Neighbors
from lapweave.numerics.weights import laplacian

Exponent = Annotated[float, Ge(1), Le(10)]
Steps = Annotated[int, Ge(0)]

STEP = 0.01
# Near p = 1, |s|^(p - 1) would turn rounding noise into a gradient of order one.
NOISE = 1e-10


def p_laplacian(
    X: Features, neighbors: Neighbors, p: float, steps: int, weigh: Callable[..., Any], *how: Any
) -> Array:
    """F diag(λ) Fᵀ, after `steps` steps of descent on Σλ over orthogonal F.

    The edge weights are `weigh(neighbors, *how)`. Every p shares their eigendecomposition.
    """
    key = weigh, how
    edges, F = remember(neighbors.cache, key, lambda: _start(weigh(neighbors, *how), X), keep=1)
    values, gradient = quotients(edges, F, p)
    for _ in range(steps):
        G = gradient - F @ (gradient.T @ F)
        if np.abs(G).max() <= 1e-7 * values.max():
            break
        F = _polar_factor(F - STEP * np.abs(F).sum() / np.abs(G).sum() * G)
        values, gradient = quotients(edges, F, p)
    root = F * np.sqrt(values)
    return root @ root.T


def _start(W: sparse.csr_array, X: Features | None) -> tuple[sparse.coo_array, Array]:
    """Each edge once, and the Laplacian's eigenvectors."""
    n = W.shape[0]
    instead = "use a sparse regularizer such as lap or tcpa, or fewer points"
    require_memory(56 * n**2, f"a dense p-Laplacian on {n:,} points", instead)
    values, F = np.linalg.eigh(laplacian(W).toarray())
    return sparse.triu(W, 1, format="coo"), _with_fixed_basis(values, F, Points(X, W).ranks)


def _with_fixed_basis(values: Array, F: Array, ranks: Array) -> Array:
    """Within a repeated eigenvalue, choose the basis by the data rather than by rounding.

    It diagonalizes the points' ranks by content; for separate components, that gives their
    indicators.
    """
    rank = ranks**1.5
    ends = np.flatnonzero(np.diff(values) > 1e-9 * values[-1]) + 1
    for V in np.split(F, ends, axis=1):
        if V.shape[1] > 1:
            V[:] = V @ np.linalg.eigh(V.T @ (rank[:, None] * V))[1]
    return np.ascontiguousarray(F)


def quotients(edges: sparse.coo_array, F: Array, p: float) -> tuple[Array, Array]:
    """Each column's λ = Σ w |f_i - f_j|^p / ‖f‖_p^p, and its gradient."""
    energy, slope = _edge_sums(edges.row, edges.col, edges.data, F, p)
    size = np.abs(F)
    phi = np.sign(F) * size ** (p - 1) * (size > NOISE)
    norm = np.einsum("ij,ij->j", phi, F)
    return energy / norm, p * (slope - energy / norm * phi) / norm


def _polar_factor(F: Array) -> Array:
    values, V = np.linalg.eigh(F.T @ F)
    half = V / values**0.25
    return F @ (half @ half.T)


@compiled(error_model="numpy", fastmath={"contract"})
def _edge_sums(rows: Array, columns: Array, w: Array, F: Array, p: float) -> tuple[Array, Array]:
    energy, slope, force = np.zeros(F.shape[1]), np.zeros_like(F), np.empty(F.shape[1])
    for edge in range(len(w)):
        i, j, weight = rows[edge], columns[edge], w[edge]
        for column in range(len(force)):
            gap = F[i, column] - F[j, column]
            size = power(max(abs(gap), NOISE), p - 1) * (abs(gap) > NOISE)
            force[column] = weight * np.copysign(size, gap)
            energy[column] += force[column] * gap
        for column in range(len(force)):
            slope[i, column] += force[column]
        for column in range(len(force)):
            slope[j, column] -= force[column]
    return energy, slope

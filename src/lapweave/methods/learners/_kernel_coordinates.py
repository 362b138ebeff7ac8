"""A kernel as explicit coordinates: K = R Rᵀ, by a pivoted Cholesky factorization.

On many points, K is replaced by its Nyström approximation from random landmark points (Williams and
Seeger 2001).
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import linalg

from lapweave._utils.caching import shared
from lapweave._utils.errors import InputError
from lapweave._utils.memory import require_memory
from lapweave.core.fit import SharedExtension
from lapweave.core.points import Points
from lapweave.numerics.arrays import Array, Features, blocks, dense, is_symmetric
from lapweave.numerics.copies import Copies
from lapweave.numerics.distances import squared_distances, total_variance

KernelName = Literal["rbf", "linear", "precomputed"]
EXACT_UP_TO = 5000
LANDMARKS = 2500


@dataclass(frozen=True, eq=False)
class Similarity:
    """The kernel between new rows and the basis points."""

    name: KernelName
    gamma: float
    basis: Features  # for a precomputed kernel, the basis points' indices

    def __call__(self, X: Features) -> Array:
        if self.name == "precomputed":
            return dense(X[:, self.basis])
        if self.name == "linear":
            return dense(X @ self.basis.T)
        D = squared_distances(X, self.basis)
        return np.exp(np.multiply(D, -self.gamma, out=D), out=D)


@dataclass(frozen=True)
class Expansion(SharedExtension):
    """The function x ↦ Σ weights_j k(x, basis_j) + intercept."""

    similarity: Similarity
    weights: Array
    intercept: Array | float = 0.0

    def __call__(self, X: Features) -> Array:
        parts = blocks(X.shape[0], len(self.weights) // 2)
        scores = np.vstack([self.similarity(X[part]) @ self.weights for part in parts])
        return scores + self.intercept

    def on(self, points: Points) -> Array:
        if len(points) * len(self.weights) > EXACT_UP_TO**2:  # too large to keep
            return self(points.X)
        return _kernel_of(points, self.similarity) @ self.weights + self.intercept


@shared()
def _kernel_of(points: Points, similarity: Similarity) -> Array:
    return similarity(points.X)


@dataclass(frozen=True, eq=False)
class Coordinates:
    R: Array  # a row for each of `nodes`
    nodes: Copies
    similarity: Similarity
    triangle: Array  # R's rows of the basis points
    landmarks: int | None

    def at(self, rows: Array) -> Array:
        """The coordinates of some of the points."""
        return self.R[self.nodes.index[rows]]

    def expansion(self, w: Array, intercept: Array) -> Expansion:
        """The function R w + intercept, in a form that takes new points."""
        A = linalg.solve_triangular(self.triangle, w, lower=True, trans="T", check_finite=False)
        return Expansion(self.similarity, A, intercept)


@shared(keep=2)
def coordinates(
    points: Points, name: KernelName, gamma: float | None, gamma_scale: float, landmarks: int | None
) -> Coordinates:
    X = points.X
    nodes = points.plain.nodes
    n = len(nodes)
    m = n if landmarks is None else min(n, landmarks)
    instead = "leave `exact` off, or lower `landmarks`"
    require_memory(8 * (2 * n * m + 4 * m**2), f"a kernel of {n:,} by {m:,} points", instead)
    if name == "precomputed" and (X.shape[1] != len(points) or not is_symmetric(X)):
        raise InputError(f"a precomputed kernel must be square and symmetric; got shape {X.shape}")
    width = gamma_scale * (1 / total_variance(X) if gamma is None else gamma)

    def similarity_to(rows: Array) -> Similarity:
        return Similarity(name, width, rows if name == "precomputed" else X[rows])

    drawn = np.random.default_rng(0).choice(n, m, replace=False)
    rows = nodes.first if m == n else points.plain.copies.first[drawn]
    candidates = similarity_to(rows)
    K = candidates(X[rows] if name == "precomputed" else candidates.basis)
    if not K.diagonal().max() > 0:
        raise InputError("the kernel is zero everywhere")
    # Pivoting stops at the kernel's numerical rank, so a low rank does no harm.
    C, pivots, rank, _ = linalg.lapack.dpstrf(K, tol=1e-12 * K.diagonal().max(), lower=True)
    C = np.tril(C[:, :rank])
    similarity = similarity_to(rows[pivots[:rank] - 1])
    if m == n:
        return Coordinates(C[np.argsort(pivots)], nodes, similarity, C[:rank], None)
    R, triangle = np.empty((n, rank)), np.asfortranarray(C[:rank])
    for part in blocks(n, rank // 4):
        K = similarity(X[nodes.first[part]])
        R[part] = linalg.solve_triangular(triangle, K.T, lower=True).T
    return Coordinates(R, nodes, similarity, triangle, m)

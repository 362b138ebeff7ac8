"""A kernel as explicit coordinates: K = R Rᵀ, exactly or through landmarks."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import linalg

from lapweave._utils.caching import shared
from lapweave._utils.errors import InputError
from lapweave._utils.memory import require_memory
from lapweave.core.graph import Points
from lapweave.core.registry import Facts
from lapweave.numerics.arrays import Array, Features, blocks, dense, is_symmetric
from lapweave.numerics.copies import Copies
from lapweave.numerics.distances import inner_products, squared_distances, total_variance

KernelName = Literal["rbf", "linear", "precomputed"]
EXACT_UP_TO = 5000
LANDMARKS = 2500
KERNEL_FACTS: Facts = {"dense_up_to": EXACT_UP_TO, "bytes_per_point": 20 * LANDMARKS}


@dataclass(frozen=True)
class Similarity:
    """The kernel between new rows and the basis points."""

    name: KernelName
    gamma: float
    basis: Features  # for a precomputed kernel, the basis points' indices

    def __call__(self, X: Features) -> Array:
        if self.name == "precomputed":
            return dense(X[:, self.basis])
        if self.name == "linear":
            return inner_products(X, self.basis)
        D = squared_distances(X, self.basis)
        return np.exp(np.multiply(D, -self.gamma, out=D), out=D)

    def times(self, X: Features, weights: Array) -> Array:
        parts = blocks(X.shape[0], len(weights) // 2)
        return np.concatenate([self(X[part]) @ weights for part in parts])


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

    def expansion(self, w: Array) -> Array:
        """The weights on the basis points of the function R w."""
        return linalg.solve_triangular(self.triangle, w, lower=True, trans="T", check_finite=False)


@shared(keep=2)
def coordinates(
    points: Points, name: KernelName, gamma: float | None, gamma_scale: float, landmarks: int | None
) -> Coordinates:
    X, nodes = points.X, points.plain.nodes
    n = len(nodes)
    m = n if landmarks is None else min(n, landmarks)
    instead = "leave `exact` off, or lower `landmarks`"
    require_memory(8 * (2 * n * m + 4 * m**2), f"a kernel of {n:,} by {m:,} points", instead)
    if name == "precomputed" and (X.shape[1] != len(points) or not is_symmetric(X)):
        raise InputError(f"a precomputed kernel must be square and symmetric; got shape {X.shape}")
    width = gamma_scale * (1 / total_variance(X) if gamma is None else gamma)

    def to(rows: Array) -> Similarity:
        return Similarity(name, width, rows if name == "precomputed" else X[rows])

    drawn = np.random.default_rng(0).choice(n, m, replace=False)
    rows = nodes.first if m == n else points.plain.copies.first[drawn]
    candidates = to(rows)
    K = candidates(X[rows] if name == "precomputed" else candidates.basis)
    if not K.diagonal().max() > 0:
        raise InputError("the kernel is zero everywhere")
    # Pivoting stops at the kernel's numerical rank, so a low rank does no harm.
    C, pivots, rank, _ = linalg.lapack.dpstrf(K, tol=1e-12 * K.diagonal().max(), lower=True)
    C, similarity = np.tril(C[:, :rank]), to(rows[pivots[:rank] - 1])
    if m == n:
        return Coordinates(C[np.argsort(pivots)], nodes, similarity, C[:rank], None)
    R, triangle = np.empty((n, rank)), np.asfortranarray(C[:rank])
    for part in blocks(n, rank // 4):
        R[part] = linalg.solve_triangular(
            triangle, similarity(X[nodes.first[part]]).T, lower=True
        ).T
    return Coordinates(R, nodes, similarity, triangle, m)

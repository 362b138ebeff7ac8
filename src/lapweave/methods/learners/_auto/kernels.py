"""Kernels that are evaluated a block at a time, so that none need be stored whole."""

from functools import cached_property
from typing import Protocol

import numpy as np
from scipy import sparse

from lapweave.core.fit import NeighborMean
from lapweave.methods.learners._kernel_coordinates import Expansion, Similarity
from lapweave.numerics.arrays import Array, Features, Matrix, dense
from lapweave.numerics.distances import total_variance
from lapweave.numerics.solvers.direct import green_function
from lapweave.numerics.solvers.solve import solve
from lapweave.numerics.solvers.system import Sources, System, lookup_for
from lapweave.numerics.transforms import Linear, Transform

COLUMNS_AT_ONCE = 64
# Inverting costs n³, and solving for a few hundred columns about this much per matrix entry.
SOLVING_COST = 2e5
INVERTED_UP_TO = 5000


class Kernel(Protocol):
    def block(self, rows: Array, basis: Array) -> Array:
        """K[rows, basis]."""

    def expand(self, basis: Array, A: Array) -> tuple[Array, Transform]:
        """The function K[:, basis] A: its values on the points, and itself for new points."""


class LinearKernel:
    def __init__(self, X: Features) -> None:
        self.X = X
        self.center = X.mean(axis=0)

    def block(self, rows: Array, basis: Array) -> Array:
        A, B, center = self.X[rows], self.X[basis], self.center
        if isinstance(self.X, np.ndarray):
            return (A - center) @ (B - center).T
        return dense(A @ B.T) - (A @ center)[:, None] - B @ center + center @ center

    def expand(self, basis: Array, A: Array) -> tuple[Array, Transform]:
        slopes = self.X[basis].T @ A - np.outer(self.center, A.sum(axis=0))
        extension = Linear(self.center, slopes)
        return extension(self.X), extension


class GaussianKernel:
    def __init__(self, X: Features, gamma_scale: float) -> None:
        self.X = X
        self.gamma = gamma_scale / total_variance(X)

    def block(self, rows: Array, basis: Array) -> Array:
        return Similarity("rbf", self.gamma, self.X[basis])(self.X[rows])

    def expand(self, basis: Array, A: Array) -> tuple[Array, Transform]:
        extension = Expansion(Similarity("rbf", self.gamma, self.X[basis]), A)
        return extension(self.X), extension


class GraphKernel:
    """The Green's function (L + ridge I)⁻¹, centered.

    Without the centering, a few labels give a nearly constant function and one class takes all.
    """

    def __init__(self, L: Matrix, X: Features | None, ridge: float = 3e-3) -> None:
        n = L.shape[0]
        self.X = X
        # Invert once for all splits, or else let each split solve for the columns that it needs.
        self.inverted = n <= INVERTED_UP_TO and n**3 <= SOLVING_COST * max(L.size, n)
        L = L / (L.diagonal().mean() or 1)
        # An isolated node would have the value 1 / ridge, and its label would swamp the others.
        L = L + sparse.diags_array(L.diagonal() == 0, format="csr", dtype=float)
        self.system = System(L, ridge)

    def block(self, rows: Array, basis: Array) -> Array:
        if self.inverted:
            G = self._inverse[np.ix_(rows, basis)]
        else:
            parts = np.split(basis, range(COLUMNS_AT_ONCE, len(basis), COLUMNS_AT_ONCE))
            G = np.hstack([self._solve(part, np.eye(len(part)))[rows] for part in parts])
        G = G - self._means[rows, None]
        G -= self._means[basis] - self._means.mean()
        return G

    def expand(self, basis: Array, A: Array) -> tuple[Array, Transform]:
        F = self._solve(basis, A) - np.outer(self._means, A.sum(axis=0))
        F -= F.mean(axis=0)
        return F, NeighborMean(self.X, F, k=5)  # never called if there are no features

    @cached_property
    def _means(self) -> Array:
        n = len(self.system)
        return self._solve(np.arange(n), np.ones((n, 1)))[:, 0] / n

    @cached_property
    def _inverse(self) -> Array:
        return green_function(self.system).astype(np.float32)  # a portfolio keeps many

    def _solve(self, rows: Array, B: Array) -> Array:
        """(L + ridge I)⁻¹[:, rows] B, where a row may be named more than once."""
        if self.inverted:
            return self._inverse[rows].T @ B
        lookup, repeated = lookup_for(rows, np.zeros_like(rows), (len(self.system), 1))
        return solve(self.system, Sources(lookup, repeated.sum(B)), refine=False).scores[:, 0]

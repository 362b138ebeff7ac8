"""Similarities between the points, offered a few columns at a time so that none need be stored."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Protocol

import numpy as np
from scipy import linalg, sparse

from lapweave.core.fit import NeighborMean
from lapweave.methods.kernels import Similarity
from lapweave.methods.learners._auto.blend import Extension
from lapweave.numerics.arrays import Array, Features, Matrix
from lapweave.numerics.distances import inner_products, total_variance
from lapweave.numerics.solvers.direct import factorize_and_solve
from lapweave.numerics.solvers.system import Anchors, Sources, System
from lapweave.numerics.transforms import Linear

COLUMNS_AT_ONCE = 64
ITERATIONS = 10_000
# Inverting costs n³, and solving for a few hundred columns about this much per matrix entry.
SOLVING_COST = 2e5
INVERTED_UP_TO = 5000


class Kernel(Protocol):
    def block(self, rows: Array, basis: Array) -> Array:
        """K[rows, basis]."""

    def expand(self, basis: Array, A: Array) -> tuple[Array, Extension | None]:
        """The function K[:, basis] A: its values on the points, and its form for new ones."""


@dataclass(eq=False)
class LinearKernel:
    X: Features

    @cached_property
    def center(self) -> Array:
        return self.X.mean(axis=0)

    def block(self, rows: Array, basis: Array) -> Array:
        A, B, center = self.X[rows], self.X[basis], self.center
        if isinstance(self.X, np.ndarray):
            return inner_products(A - center, B - center)
        return inner_products(A, B) - (A @ center)[:, None] - B @ center + center @ center

    def expand(self, basis: Array, A: Array) -> tuple[Array, Extension]:
        slopes = self.X[basis].T @ A - np.outer(self.center, A.sum(axis=0))
        extension = Linear(self.center, slopes)
        return extension(self.X), extension


@dataclass(eq=False)
class GaussianKernel:
    X: Features
    narrowness: float

    @cached_property
    def gamma(self) -> float:
        return self.narrowness / total_variance(self.X)

    def block(self, rows: Array, basis: Array) -> Array:
        return Similarity("rbf", self.gamma, self.X[basis])(self.X[rows])

    def expand(self, basis: Array, A: Array) -> tuple[Array, Extension]:
        extension = partial(Similarity("rbf", self.gamma, self.X[basis]).times, weights=A)
        return extension(self.X), extension


@dataclass(eq=False)
class GraphKernel:
    """The Green's function (L + leak I)⁻¹, centered.

    Without the centering, a few labels give a nearly constant function and one class takes all.
    """

    system: System
    X: Features | None
    inverted: bool  # once, for all splits; otherwise each split solves for the columns it needs

    @classmethod
    def of(cls, L: Matrix, X: Features | None, leak: float = 3e-3) -> "GraphKernel":
        n = L.shape[0]
        inverted = n <= INVERTED_UP_TO and n**3 <= SOLVING_COST * max(L.size, n)
        L = L / (L.diagonal().mean() or 1)
        # An isolated node would have the value 1 / leak, and a label on it would drown the others.
        L = L + sparse.diags_array(L.diagonal() == 0, format="csr", dtype=float)
        return cls(System(L, leak), X, inverted)

    def block(self, rows: Array, basis: Array) -> Array:
        if self.inverted:
            G = self._inverse[np.ix_(rows, basis)]
        else:
            parts = np.split(basis, range(COLUMNS_AT_ONCE, len(basis), COLUMNS_AT_ONCE))
            G = np.hstack([self._solve(part, np.eye(len(part)))[rows] for part in parts])
        G = G - self._means[rows, None]
        G -= self._means[basis] - self._means.mean()
        return G

    def expand(self, basis: Array, A: Array) -> tuple[Array, Extension | None]:
        F = self._solve(basis, A) - np.outer(self._means, A.sum(axis=0))
        F -= F.mean(axis=0)
        return F, None if self.X is None else NeighborMean(self.X, F, k=5)

    @cached_property
    def _means(self) -> Array:
        n = len(self.system)
        return self._solve(np.arange(n), np.ones((n, 1)))[:, 0] / n

    @cached_property
    def _inverse(self) -> Array:
        A = (self.system.csr + self.system.leak * sparse.eye_array(len(self.system))).toarray()
        G = linalg.inv(A, overwrite_a=True, check_finite=False, assume_a="pos")
        return G.astype(np.float32)  # a portfolio keeps many

    def _solve(self, rows: Array, B: Array) -> Array:
        """(L + leak I)⁻¹[:, rows] B, where a row may be named more than once."""
        if self.inverted:
            return self._inverse[rows].T @ B
        from lapweave.numerics.solvers.iterative import NotConverged, solve_iteratively

        distinct, places = np.unique(rows, return_inverse=True)
        summed = np.zeros((len(distinct), B.shape[1]))
        np.add.at(summed, places, B)
        index = np.full((len(self.system), 1), -1, np.int32)
        index[distinct, 0] = np.arange(len(distinct))
        unanchored = Anchors(np.zeros(index.shape, bool), 1.0)
        sources = Sources(index, summed)
        try:
            return solve_iteratively(self.system, unanchored, sources, ITERATIONS)[:, 0]
        except NotConverged:
            leak = np.full(len(self.system), self.system.leak)
            return factorize_and_solve(self.system.csr, leak, sources.of(slice(None), 0))

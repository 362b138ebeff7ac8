"""Kernels that are evaluated a block at a time, so that none need be stored whole."""

from functools import cached_property
from typing import Protocol

import numpy as np
from scipy import sparse

from lapweave.core.fit import NeighborMean
from lapweave.methods.learners._auto import constants
from lapweave.methods.learners._kernel_coordinates import Expansion, Similarity
from lapweave.numerics.arrays import Array, Features, Matrix, blocks, dense
from lapweave.numerics.distances import total_variance
from lapweave.numerics.solvers.solve import solve
from lapweave.numerics.solvers.system import Sources, System, lookup_for
from lapweave.numerics.transforms import Linear, Transform

COLUMNS_AT_ONCE = 128
KEPT_VALUES = 2**24  # of a graph's solved columns, for later fits with some of the same labels


class Kernel(Protocol):
    def block(self, rows: Array, basis: Array) -> Array:
        """K[rows, basis]."""

    def expand(self, basis: Array, A: Array) -> Array:
        """K[:, basis] A."""

    def extension(self, basis: Array, A: Array, values: Array) -> Transform:
        """The same function for new rows, given its `values` on the fitted ones."""


class LinearKernel:
    def __init__(self, X: Features) -> None:
        self.X = X
        self.center = X.mean(axis=0)

    def block(self, rows: Array, basis: Array) -> Array:
        A, B, center = self.X[rows], self.X[basis], self.center
        if isinstance(self.X, np.ndarray):
            return (A - center) @ (B - center).T
        return dense(A @ B.T) - (A @ center)[:, None] - B @ center + center @ center

    def expand(self, basis: Array, A: Array) -> Array:
        return self.extension(basis, A)(self.X)

    def extension(self, basis: Array, A: Array, values: Array | None = None) -> Transform:
        return Linear(self.center, self.X[basis].T @ A - np.outer(self.center, A.sum(axis=0)))


class GaussianKernel:
    def __init__(self, X: Features) -> None:
        self.X = X
        self.gamma = constants.GAUSSIAN_GAMMA / total_variance(X)

    def block(self, rows: Array, basis: Array) -> Array:
        return Similarity("rbf", self.gamma, self.X[basis])(self.X[rows])

    def expand(self, basis: Array, A: Array) -> Array:
        similarity, A = Similarity("rbf", self.gamma, self.X[basis]), A.astype(np.float32)
        parts = blocks(self.X.shape[0], len(basis))
        return np.vstack([similarity(self.X[part]).astype(np.float32) @ A for part in parts])

    def extension(self, basis: Array, A: Array, values: Array) -> Transform:
        return Expansion(Similarity("rbf", self.gamma, self.X[basis]), A)


class SmoothedKernel(GaussianKernel):
    """A Gaussian kernel on features that were smoothed over a graph, which new rows are not in."""

    def __init__(self, smoothed: Array, X: Features) -> None:
        super().__init__(smoothed)
        self.unsmoothed = X

    def extension(self, basis: Array, A: Array, values: Array) -> Transform:
        return NeighborMean(self.unsmoothed, values, constants.EXTENSION_NEIGHBORS)


class GraphKernel:
    """The Green's function (L + ridge I)⁻¹, centered.

    Without the centering, a few labels give a nearly constant function and one class takes all.
    """

    def __init__(self, L: Matrix, X: Features | None) -> None:
        self.X = X
        L = L / (L.diagonal().mean() or 1)
        # An isolated node would have the value 1 / ridge, and its label would swamp the others.
        L = L + sparse.diags_array(L.diagonal() == 0, format="csr", dtype=float)
        self.system = System(L, constants.GRAPH_RIDGE)
        self._solved: dict[int, Array] = {}

    def block(self, rows: Array, basis: Array) -> Array:
        width = int(np.clip(KEPT_VALUES // len(self.system) // 16 * 16, 16, COLUMNS_AT_ONCE))
        parts = np.split(basis, range(width, len(basis), width))
        return np.vstack([self._columns(part)[:, rows] for part in parts]).T.astype(float)

    def expand(self, basis: Array, A: Array) -> Array:
        if len(basis) * len(self.system) <= KEPT_VALUES:
            return self._columns(basis).T @ A.astype(np.float32)
        return self._solve(basis, A)

    def extension(self, basis: Array, A: Array, values: Array) -> Transform:
        """Without features, its result is never called."""
        return NeighborMean(self.X, values, constants.EXTENSION_NEIGHBORS)

    def _columns(self, basis: Array) -> Array:
        """K[basis, :]. A column is the same whichever others are solved beside it."""
        wanted = basis.tolist()
        columns = {row: self._solved[row] for row in wanted if row in self._solved}
        if missing := [row for row in dict.fromkeys(wanted) if row not in columns]:
            solved = self._solve(np.array(missing), np.eye(len(missing))).T
            columns |= {row: F.astype(np.float32) for row, F in zip(missing, solved, strict=True)}
        for kept in (self._solved | columns, columns):
            if len(kept) * len(self.system) <= KEPT_VALUES:
                self._solved = kept
                break
        return np.array([columns[row] for row in wanted])

    def _solve(self, rows: Array, B: Array) -> Array:
        """K[:, rows] B, where a row may be named more than once."""
        F = self._uncentered(rows, B) - np.outer(self._means, B.sum(axis=0))
        F -= F.mean(axis=0)
        return F

    @cached_property
    def _means(self) -> Array:
        n = len(self.system)
        return self._uncentered(np.arange(n), np.ones((n, 1)))[:, 0] / n

    def _uncentered(self, rows: Array, B: Array) -> Array:
        lookup, repeated = lookup_for(rows, np.zeros_like(rows), (len(self.system), 1))
        return solve(self.system, Sources(lookup, repeated.sum(B)), refine=False).scores[:, 0]

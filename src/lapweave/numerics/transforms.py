"""Fitted maps of features, dense or sparse, which treat new rows as they did the fitted ones.

A transform is any function from rows to rows, and `Chain` composes them. Feature scaling, the
projections of the baselines and the models of `auto` are all built from these.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lapweave.numerics.arrays import Array, Features

Transform = Callable[[Features], Features]


@dataclass(frozen=True, eq=False)
class Chain:
    steps: tuple[Transform, ...] = ()

    def __call__(self, X: Features) -> Features:
        for step in self.steps:
            X = step(X)
        return X

    def then(self, *steps: Transform) -> "Chain":
        return Chain(self.steps + steps)


@dataclass(frozen=True, eq=False)
class Shift:
    """Subtract `origin` from each row."""

    origin: Array

    def __call__(self, X: Features) -> Features:
        if isinstance(X, np.ndarray):
            return X - self.origin
        return X - sparse.csr_array(np.ones((X.shape[0], 1))) @ sparse.csr_array(self.origin[None])


@dataclass(frozen=True, eq=False)
class Stretch:
    """Multiply the first columns by the factors, and drop any others."""

    factors: Array

    def __call__(self, X: Features) -> Features:
        if isinstance(X, np.ndarray):
            return X[:, : len(self.factors)] * self.factors
        return X @ sparse.diags_array(self.factors, format="csr")


@dataclass(frozen=True, eq=False)
class Linear:
    """(X - center) @ axes, without filling in sparse rows."""

    center: Array
    axes: Array  # d by m

    def __call__(self, X: Features) -> Array:
        if isinstance(X, np.ndarray):
            return (X - self.center) @ self.axes
        return X @ self.axes - self.center @ self.axes


def inverse_deviations(X: Features) -> Array:
    """Factors that standardize the columns. A constant column gets 0, despite rounding."""
    mean = X.mean(axis=0)
    variance = X.var(axis=0) if isinstance(X, np.ndarray) else X.power(2).mean(axis=0) - mean**2
    return 1 / np.sqrt(np.where(variance > 1e-24 * mean**2, variance, np.inf))


def principal_axes(Z: Array) -> tuple[Array, Array]:
    """The non-zero variances of centered rows, largest first, and their directions as columns."""
    wide = Z.shape[1] > len(Z)
    values, V = np.linalg.eigh(Z @ Z.T if wide else Z.T @ Z)
    rank = max(1, int(np.sum(values > 1e-10 * values[-1])))
    values, V = np.maximum(values[::-1][:rank], 1e-300), np.ascontiguousarray(V[:, ::-1][:, :rank])
    return values / len(Z), Z.T @ V / np.sqrt(values) if wide else V

"""Ways to look at the features. None sees labels, or depends on the features' scale or offset."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lapweave.arrays import Array, Features, dense
from lapweave.auto.spectrum import principal_spectrum
from lapweave.distances import unit_length
from lapweave.graph import Points

Step = Callable[[Features], Features]

# In fewer dimensions than this, a row's length is too much of what it says to be thrown away.
DIRECTIONS_FROM = 8


@dataclass(frozen=True, eq=False)
class View:
    points: Points
    steps: tuple[Step, ...] = ()  # what takes a row of the features here

    def then(self, *steps: Step) -> "View":
        return View(Points(through(steps, self.points.X)), self.steps + steps)


def through(steps: tuple[Step, ...], X: Features) -> Features:
    for step in steps:
        X = step(X)
    return X


@dataclass(frozen=True, eq=False)
class Shift:
    origin: Array

    def __call__(self, X: Features) -> Features:
        if isinstance(X, np.ndarray):
            return X - self.origin
        return X - sparse.csr_array(np.ones((X.shape[0], 1))) @ sparse.csr_array(self.origin[None])


@dataclass(frozen=True, eq=False)
class Linear:
    center: Array
    axes: Array | sparse.csr_array

    def __call__(self, X: Features) -> Features:
        if isinstance(X, np.ndarray):
            return np.ascontiguousarray((X - self.center) @ self.axes)
        Z = X @ self.axes
        return Z - self.center @ self.axes if self.center.any() else Z


def signed_root(X: Features) -> Features:
    return np.sign(X) * np.sqrt(abs(X)) if isinstance(X, np.ndarray) else X.sign() * abs(X).sqrt()


def views_of(points: Points, exact: bool) -> dict[str, View]:
    X, raw = points.X, View(points)
    low, high = dense(X.min(axis=0)), dense(X.max(axis=0))
    # Sparse rows are measured from zero wherever another origin would fill them in.
    from_floor = Shift(low if isinstance(X, np.ndarray) else np.maximum(low, 0))
    floored = raw.then(from_floor)
    spectrum = principal_spectrum(X, exact)
    views = {
        "raw": raw,
        "standardized": floored.then(_standardizer(floored.points.X, high > low)),
        "denoised": raw.then(Linear(spectrum.center, spectrum.denoising())),
        "leading components": raw.then(Linear(spectrum.center, spectrum.emphasizing(10))),
    }
    if len(spectrum.variances) < DIRECTIONS_FROM:
        return views

    # The root evens out counts and intensities, whose noise grows with their size.
    rooted = floored.then(signed_root, unit_length)
    roots = principal_spectrum(rooted.points.X, exact)

    def directions(axes: Array) -> View:
        return rooted.then(Linear(roots.center, axes), unit_length)

    return views | {
        "unit length": floored.then(unit_length),
        "leading roots": directions(roots.emphasizing(10)),
        "lightly whitened": directions(roots.whitening(10)),
        "half whitened": directions(roots.whitening(50)),
        "whitened": directions(roots.whitening(200)),
    }


def _standardizer(X: Features, varying: Array) -> Linear:
    variances = (X**2).mean(axis=0) - X.mean(axis=0) ** 2
    factors = varying / np.sqrt(np.where(variances > 0, variances, 1))
    return Linear(np.zeros(len(factors)), sparse.diags_array(factors, format="csr"))


def has_mixed_units(X: Features) -> bool:
    """Whether the columns' ranges differ so much that the widest would drown the typical one."""
    ranges = dense(X.max(axis=0)) - dense(X.min(axis=0))
    mostly_zero = 2 * (X != 0).sum() < X.shape[0] * X.shape[1] and sparse.issparse(X)
    return bool(
        ranges.any() and not mostly_zero and ranges.max() > 20 * np.median(ranges[ranges > 0])
    )

"""Ways to look at the features. None sees labels, or depends on the features' scale or offset."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lapweave.core.graph import Points
from lapweave.methods.learners._auto.spectrum import Spectrum, principal_spectrum
from lapweave.numerics.arrays import Array, Features, dense
from lapweave.numerics.distances import unit_length

Step = Callable[[Features], Features]

# In fewer dimensions than this, a row's length is too much of what it says to be thrown away.
DIRECTIONS_FROM = 8
MIXED_RANGES = 20
COUNTS_DENSITY = 0.1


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
    axes: Array

    def __call__(self, X: Features) -> Array:
        if isinstance(X, np.ndarray):
            return (X - self.center) @ self.axes
        return X @ self.axes - self.center @ self.axes


@dataclass(frozen=True, eq=False)
class Stretch:
    """Multiply the first columns by the factors, and drop any others."""

    factors: Array

    def __call__(self, X: Features) -> Features:
        if isinstance(X, np.ndarray):
            return X[:, : len(self.factors)] * self.factors
        return X @ sparse.diags_array(self.factors, format="csr")


def signed_root(X: Features) -> Features:
    return np.sign(X) * np.sqrt(abs(X)) if isinstance(X, np.ndarray) else X.sign() * abs(X).sqrt()


def views_of(points: Points, exact: bool) -> dict[str, Callable[[], View]]:
    """Each view's maker, so that only those in use take memory."""
    floor = _floor(points.X)
    floored = View(points).then(Shift(floor))
    # Sparse rows are never centered, so an offset left in would cancel their distances' digits.
    raw = floored if sparse.issparse(points.X) and floor.any() else View(points)
    spectrum, rotated = _on_principal_axes(floored, exact)
    views: dict[str, Callable[[], View]] = {
        "raw": lambda: raw,
        "standardized": lambda: floored.then(Stretch(_inverse_deviations(floored.points.X))),
        "denoised": lambda: rotated.then(Stretch(spectrum.denoising())),
        "leading components": lambda: rotated.then(Stretch(spectrum.emphasizing(10))),
        "decorrelated": lambda: rotated.then(Stretch(spectrum.whitening(50))),
    }
    if len(spectrum.variances) < DIRECTIONS_FROM:
        return views

    # The root evens out counts and intensities, whose noise grows with their size.
    roots, rooted = _on_principal_axes(floored.then(signed_root, unit_length), exact)
    return views | {
        "unit length": lambda: floored.then(unit_length),
        "leading roots": lambda: rooted.then(Stretch(roots.emphasizing(10)), unit_length),
        "lightly whitened": lambda: rooted.then(Stretch(roots.whitening(10)), unit_length),
        "half whitened": lambda: rooted.then(Stretch(roots.whitening(50)), unit_length),
        "whitened": lambda: rooted.then(Stretch(roots.whitening(200)), unit_length),
    }


def has_mixed_units(X: Features) -> bool:
    """Whether the widest column would drown the typical one, and not because these are counts."""
    floored = Shift(_floor(X))(X)
    ranges = dense(floored.max(axis=0).reshape(1, -1))[0]
    if density(X) < COUNTS_DENSITY or not ranges.any():
        return False
    return bool(ranges.max() > MIXED_RANGES * np.median(ranges[ranges > 0]))


def density(X: Features) -> float:
    """The share of the entries that lie above their column's floor."""
    return float((Shift(_floor(X))(X) != 0).sum() / (X.shape[0] * X.shape[1]))


def _floor(X: Features) -> Array:
    """The columns' minima, except where subtracting them would fill sparse rows in."""
    minima = X.min(axis=0)
    if isinstance(X, np.ndarray):
        return minima
    return minima.toarray() * ((X != 0).sum(axis=0) == X.shape[0])


def _on_principal_axes(view: View, exact: bool) -> tuple[Spectrum, View]:
    spectrum = principal_spectrum(view.points.X, exact)
    return spectrum, view.then(Linear(spectrum.center, spectrum.axes))


def _inverse_deviations(X: Features) -> Array:
    variances = (X**2).mean(axis=0) - X.mean(axis=0) ** 2
    return 1 / np.sqrt(np.where(variances > 0, variances, np.inf))

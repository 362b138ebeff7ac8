"""Ways to look at the features. None sees labels, or depends on the features' scale or offset."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lapweave.core.graph import Points
from lapweave.methods.learners._auto.spectrum import Spectrum, principal_spectrum
from lapweave.numerics.arrays import Array, Features, dense
from lapweave.numerics.distances import unit_length
from lapweave.numerics.transforms import (
    Chain,
    Linear,
    Shift,
    Stretch,
    Transform,
    inverse_deviations,
)

# In fewer dimensions than this, a row's length is too much of what it says to be thrown away.
DIRECTIONS_FROM = 8
MIXED_RANGES = 20
COUNTS_DENSITY = 0.1


@dataclass(frozen=True, eq=False)
class View:
    points: Points
    transform: Chain  # from the features to these points

    def then(self, *steps: Transform) -> "View":
        return View(Points(Chain(steps)(self.points.X)), self.transform.then(*steps))


def signed_root(X: Features) -> Features:
    return np.sign(X) * np.sqrt(abs(X)) if isinstance(X, np.ndarray) else X.sign() * abs(X).sqrt()


def views_of(points: Points, exact: bool) -> dict[str, Callable[[], View]]:
    """Each view's maker, so that only those in use take memory."""
    floor = _floor(points.X)
    floored = View(points, Chain()).then(Shift(floor))
    # Sparse rows are never centered, so an offset left in would cancel their distances' digits.
    raw = floored if sparse.issparse(points.X) and floor.any() else View(points, Chain())
    spectrum, rotated = _on_principal_axes(floored, exact)
    views: dict[str, Callable[[], View]] = {
        "raw": lambda: raw,
        "standardized": lambda: floored.then(Stretch(inverse_deviations(floored.points.X))),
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

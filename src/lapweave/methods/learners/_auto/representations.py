"""Transformed features. None sees labels, or depends on the features' scale or offset."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lapweave.methods.learners._auto.spectrum import Spectrum, principal_spectrum
from lapweave.numerics.arrays import Array, Features, dense, read_only
from lapweave.numerics.distances import unit_length
from lapweave.numerics.transforms import Chain, Shift, Stretch, Transform, inverse_deviations

# In fewer dimensions than this, scaling rows to unit length loses too much information.
DIRECTIONS_FROM = 8
MIXED_RANGES = 20
COUNTS_DENSITY = 0.1


@dataclass(frozen=True, eq=False)
class Representation:
    X: Features
    transform: Chain  # from the original features to X

    def then(self, *steps: Transform) -> "Representation":
        return Representation(read_only(Chain(steps)(self.X)), self.transform.then(*steps))


def signed_root(X: Features) -> Features:
    return np.sign(X) * np.sqrt(abs(X)) if isinstance(X, np.ndarray) else X.sign() * abs(X).sqrt()


def available(X: Features, exact: bool) -> dict[str, Callable[[], Representation]]:
    """A function that makes each, so that only those in use take memory."""
    floor = _floor(X)
    original = Representation(X, Chain())
    floored = original.then(Shift(floor))
    # Sparse rows are never centered, so an offset left in would cancel their distances' digits.
    raw = floored if sparse.issparse(X) and floor.any() else original
    spectrum, rotated = _on_principal_axes(floored, exact)
    makers: dict[str, Callable[[], Representation]] = {
        "raw": lambda: raw,
        "standardized": lambda: floored.then(Stretch(inverse_deviations(floored.X))),
        "denoised": lambda: rotated.then(Stretch(spectrum.denoising())),
        "leading components": lambda: rotated.then(Stretch(spectrum.emphasizing(10))),
        "decorrelated": lambda: rotated.then(Stretch(spectrum.whitening(50))),
    }
    if len(spectrum.variances) < DIRECTIONS_FROM:
        return makers

    # The root evens out counts and intensities, whose noise grows with their size.
    roots, rooted = _on_principal_axes(floored.then(signed_root, unit_length), exact)
    return makers | {
        "unit length": lambda: floored.then(unit_length),
        "leading roots": lambda: rooted.then(Stretch(roots.emphasizing(10)), unit_length),
        "lightly whitened": lambda: rooted.then(Stretch(roots.whitening(10)), unit_length),
        "half whitened": lambda: rooted.then(Stretch(roots.whitening(50)), unit_length),
        "whitened": lambda: rooted.then(Stretch(roots.whitening(200)), unit_length),
    }


def has_mixed_units(X: Features) -> bool:
    """Whether one column's range dwarfs the typical one's, in data that is not sparse counts."""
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


def _on_principal_axes(start: Representation, exact: bool) -> tuple[Spectrum, Representation]:
    spectrum = principal_spectrum(start.X, exact)
    return spectrum, start.then(spectrum)

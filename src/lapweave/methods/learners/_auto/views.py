"""Transformed features. None sees labels, or depends on the features' scale or offset."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from lapweave.core.points import Points
from lapweave.methods.learners._auto import constants
from lapweave.methods.learners._auto.spectrum import Spectrum, principal_spectrum
from lapweave.numerics.arrays import Array, Features, dense, read_only
from lapweave.numerics.distances import unit_length
from lapweave.numerics.neighbors.search import Neighbors
from lapweave.numerics.transforms import Chain, Shift, Stretch, Transform, inverse_deviations


@dataclass(frozen=True, eq=False)
class View:
    name: str
    X: Features
    transform: Chain  # from the original features to X
    exact: bool

    def then(self, name: str, *steps: Transform) -> "View":
        return View(name, read_only(Chain(steps)(self.X)), self.transform.then(*steps), self.exact)

    def as_directions(self) -> "View":
        return self.then(self.name, Shift(self.X.mean(axis=0)), unit_length)

    @cached_property
    def neighbors(self) -> Neighbors:
        k = min(constants.SHARP_NEIGHBORS, self.X.shape[0] - 1)
        return Points(self.X).nearest(k, self.exact)


class Views:
    """Each view is made on first use. The rows must not all be equal."""

    def __init__(self, X: Features, exact: bool) -> None:
        floor = _floor(X)
        original = View("plain", X, Chain(), exact)
        self._floored = original.then("plain", Shift(floor))
        self._rows_with = np.ravel((self._floored.X != 0).sum(axis=0))  # by column, above its floor
        self._density = self._rows_with.mean() / X.shape[0]
        ranges = dense(self._floored.X.max(axis=0).reshape(1, -1))[0]
        # The features as they are, unless one column's units would drown the others.
        self.plain = original
        if self._density >= constants.COUNTS_DENSITY and (
            ranges.max() > constants.MIXED_RANGES * np.median(ranges[ranges > 0])
        ):
            self.plain = self._floored = replace(self.standardized, name="plain")
        elif sparse.issparse(X) and floor.any():
            # Sparse rows are never centered, so an offset would cancel their distances' digits.
            self.plain = self._floored

    @property
    def has_directions(self) -> bool:
        """Whether there are `roots`, and the three views that are made of them."""
        return len(self._plain_axes[0].variances) >= constants.DIRECTIONS_FROM

    @property
    def are_words(self) -> bool:
        return bool(self._density < constants.WORDS_DENSITY and self.has_directions)

    @cached_property
    def standardized(self) -> View:
        return self._floored.then("standardized", Stretch(inverse_deviations(self._floored.X)))

    @property
    def components(self) -> View:
        """The plain view as dense, centered rows of a bounded width."""
        return self._plain_axes[1]

    @cached_property
    def denoised(self) -> View:
        return self.components.then("denoised", Stretch(self._plain_axes[0].denoising()))

    @cached_property
    def decorrelated(self) -> View:
        factors = self._plain_axes[0].whitening(constants.WHITENED_AXES)
        return self.components.then("decorrelated", Stretch(factors))

    @property
    def roots(self) -> View:
        """The principal components of the features' square roots."""
        return self._root_axes[1]

    @cached_property
    def leading(self) -> View:
        factors = self._root_axes[0].emphasizing(constants.LEADING_AXES)
        return self.roots.then("leading", Stretch(factors[: constants.LEADING_WIDTH]), unit_length)

    @cached_property
    def leveled(self) -> View:
        factors = self._root_axes[0].whitening(constants.LEADING_AXES)
        return self.roots.then("leveled", Stretch(factors[: constants.LEVELED_WIDTH]), unit_length)

    @cached_property
    def whitened(self) -> View:
        factors = self._root_axes[0].whitening(constants.WHITENED_AXES)
        return self.roots.then("whitened", Stretch(factors), unit_length)

    @cached_property
    def _plain_axes(self) -> tuple[Spectrum, View]:
        return _on_principal_axes(self.plain)

    @cached_property
    def _root_axes(self) -> tuple[Spectrum, View]:
        """The root evens out counts and intensities, whose noise grows with their size."""
        steps: list[Transform] = [signed_root]
        if self.are_words:  # the inverse document frequency, since common words say little
            steps.append(Stretch(1 + np.log((1 + self.plain.X.shape[0]) / (1 + self._rows_with))))
        return _on_principal_axes(self._floored.then("roots", *steps, unit_length))


def signed_root(X: Features) -> Features:
    return np.sign(X) * np.sqrt(abs(X)) if isinstance(X, np.ndarray) else X.sign() * abs(X).sqrt()


def _floor(X: Features) -> Array:
    """The columns' minima, except where subtracting them would fill sparse rows in."""
    minima = X.min(axis=0)
    if isinstance(X, np.ndarray):
        return minima
    return minima.toarray() * ((X != 0).sum(axis=0) == X.shape[0])


def _on_principal_axes(start: View) -> tuple[Spectrum, View]:
    spectrum = principal_spectrum(start.X, start.exact)
    return spectrum, start.then(start.name, spectrum)

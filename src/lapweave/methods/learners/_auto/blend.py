"""Weighted sums of models, with scores on the fitted points, and functions for new ones."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from lapweave.numerics.arrays import Array, Features, blocks
from lapweave.numerics.transforms import Transform


@dataclass(frozen=True, eq=False)
class Blend:
    """A sum of models' scores."""

    scores: Array  # runs by classes by n; the rest describes the last run
    shares: dict[str, float]  # of the named models, summing to one
    terms: dict[Transform, float]  # the functions to sum for new rows, and their factors

    @property
    def last_run(self) -> "Blend":
        return Blend(self.scores[-1:].copy(), self.shares, self.terms)

    def times(self, factor: float) -> "Blend":
        terms = {term: factor * own for term, own in self.terms.items()}
        return Blend(np.float32(factor) * self.scores, self.shares, terms)


def blend(weighted: Iterable[tuple[Array, Blend]]) -> Blend:
    """Each part comes with its weight in each run."""
    scores = np.zeros((), np.float32)
    shares: dict[str, float] = {}
    terms: dict[Transform, float] = {}
    for weights, part in weighted:
        scores = scores + weights[:, None, None].astype(np.float32) * part.scores
        if weight := float(weights[-1]):
            shares |= {
                name: shares.get(name, 0) + weight * own for name, own in part.shares.items()
            }
            terms |= {term: terms.get(term, 0) + weight * own for term, own in part.terms.items()}
    return Blend(scores, dict(sorted(shares.items(), key=lambda item: -item[1])), terms)


@dataclass(frozen=True, eq=False)
class Probabilities:
    """Class probabilities for new points: the softmax of a weighted sum of models' scores."""

    terms: list[tuple[float, Transform]]
    classes: int
    offset: Array | float = 0.0

    def __call__(self, X: Features) -> Array:
        F = np.full((X.shape[0], self.classes), self.offset)
        for part in blocks(len(F), X.size // max(len(F), 1) // 16 + self.classes):
            for weight, term in self.terms:
                F[part] += weight * term(X[part])
        return softmax(F, axis=1)

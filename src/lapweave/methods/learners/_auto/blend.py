"""Weighted sums of models, with scores on the fitted points, and functions for new ones."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from lapweave.numerics.arrays import Array, Features, blocks
from lapweave.numerics.transforms import Transform


@dataclass(frozen=True, eq=False)
class Blend:
    """A weighted sum of named models."""

    scores: Array  # n by c
    weights: dict[str, float]  # largest first
    scorers: dict[str, Transform]  # from new points' features to each model's scores


def blend(weighted: Iterable[tuple[float, Blend]]) -> Blend:
    scores = np.zeros(())
    weights: dict[str, float] = {}
    scorers: dict[str, Transform] = {}
    for weight, part in weighted:
        if weight > 0:
            scores = scores + weight * part.scores
            weights |= {name: float(weight * own) for name, own in part.weights.items()}
            scorers |= part.scorers
    return Blend(scores, dict(sorted(weights.items(), key=lambda item: -item[1])), scorers)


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

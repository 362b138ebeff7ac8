"""Scores for the fitted points and for new ones, and weighted sums of them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from lapweave.numerics.arrays import Array, Features, blocks
from lapweave.numerics.transforms import Chain

Extension = Callable[[Features], Array]


@dataclass(frozen=True, eq=False)
class Term:
    """A function of one view of the features."""

    transform: Chain
    extension: Extension
    intercept: Array | float = 0.0

    def __call__(self, X: Features) -> Array:
        return self.extension(self.transform(X)) + self.intercept


@dataclass(frozen=True, eq=False)
class Opinion:
    scores: Array  # n by c
    shares: dict[str, float]  # of the named models in it
    terms: dict[str, Term]  # those models, for new points; none without features

    @classmethod
    def of(cls, name: str, scores: Array, term: Term | None) -> "Opinion":
        return cls(scores, {name: 1.0}, {} if term is None else {name: term})


def blend(weighted: Iterable[tuple[float, Opinion]]) -> Opinion:
    scores = np.zeros(())
    shares: dict[str, float] = {}
    terms: dict[str, Term] = {}
    for weight, opinion in weighted:
        if weight > 0:
            scores = scores + weight * opinion.scores
            shares |= {name: float(weight * share) for name, share in opinion.shares.items()}
            terms |= opinion.terms
    return Opinion(scores, dict(sorted(shares.items(), key=lambda item: -item[1])), terms)


@dataclass(frozen=True, eq=False)
class Probabilities:
    """The softmax of a weighted sum of terms."""

    terms: list[tuple[float, Term]]
    classes: int
    offset: Array | float = 0.0

    def __call__(self, X: Features) -> Array:
        F = np.full((X.shape[0], self.classes), self.offset)
        for part in blocks(len(F), X.size // max(len(F), 1) // 16 + self.classes):
            for weight, term in self.terms:
                F[part] += weight * term(X[part])
        return softmax(F, axis=1)

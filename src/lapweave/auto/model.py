"""Fit a portfolio of models, weigh them on held-out labels, and calibrate the blend."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import softmax

from lapweave.arrays import Array, Features, Labels, one_hot
from lapweave.auto.calibration import sharpness
from lapweave.auto.kernels import Extension
from lapweave.auto.portfolio import portfolio
from lapweave.auto.ridge import regress
from lapweave.auto.spectrum import is_sketched
from lapweave.auto.stacking import nested_scores, stack
from lapweave.auto.views import Step, through
from lapweave.fit import Fit
from lapweave.graph import Points
from lapweave.memory import require_memory
from lapweave.neighbors import is_approximate
from lapweave.progress import progress

LEAN_FROM = 10_000
LANDMARKS = 1500


@dataclass(eq=False, kw_only=True)
class AutoFit(Fit):
    """A fit whose scores are probabilities."""

    held_out: Array  # the labeled rows' out-of-sample ones; even, for a class's only label
    weights: dict[str, float] = field(default_factory=dict)  # falling, and summing to one
    estimated_accuracy: float = np.nan


@dataclass(frozen=True, eq=False)
class Blend:
    """The probabilities of new points."""

    terms: list[tuple[tuple[Step, ...], Extension]]
    intercept: Array
    sharpness: float = 1.0

    def __call__(self, X: Features) -> Array:
        F = np.tile(self.intercept, (X.shape[0], 1))
        for steps, extension in self.terms:
            F += extension(through(steps, X))
        return softmax(self.sharpness * F, axis=1)


def fit_auto(
    points: Points, y: Labels, *, exact: bool = False, lean: bool | None = None
) -> AutoFit:
    """`y` holds each of the classes 0 to c - 1, and -1 for unlabeled points."""
    rows = np.flatnonzero(y >= 0)
    labels, classes, X = y[rows], int(y.max()) + 1, points.features
    if classes == 1:
        extend = None if X is None else Blend([], np.zeros(1))
        notes = {"estimated_accuracy": np.nan, "chosen": "the only class"}
        return AutoFit(np.ones((len(y), 1)), extend, notes, held_out=np.ones((len(rows), 1)))

    lean = not exact and (len(y) >= LEAN_FROM if lean is None else lean)
    landmarks = None if exact else _landmarks(len(rows))
    basis = rows if landmarks is None else rows[landmarks]
    what, instead = f"a kernel on {len(rows):,} labeled points", "leave `exact` off, or label fewer"
    require_memory(32 * len(rows) * len(basis), what, instead)

    candidates, T = portfolio(points, exact, lean), one_hot(labels) - 1 / classes
    fits = [regress(c.kernel, rows, T, landmarks) for c in progress(candidates, "candidates")]

    # A class's only label cannot be predicted without itself, so it judges no candidate.
    judges = np.bincount(labels)[labels] > 1
    left_out = np.array([fit.left_out[judges] for fit in fits])
    trusted = np.array([candidate.trusted for candidate in candidates])
    weights = stack(left_out, labels[judges], trusted)
    held_out = np.zeros(T.shape)
    held_out[judges] = nested_scores(left_out, labels[judges], trusted, weights)
    right = judges & (held_out.argmax(axis=1) == labels)
    accuracy = float(right.mean()) if judges.any() else np.nan

    chosen = [(candidates[i], fits[i], weights[i]) for i in np.argsort(-weights) if weights[i] > 0]
    intercept = np.sum([weight * fit.intercept for _, fit, weight in chosen], axis=0)
    F, terms = np.tile(intercept, (len(y), 1)), []
    for candidate, fit, weight in chosen:
        scores, extension = candidate.kernel.expand(basis, weight * fit.A)
        F += scores
        if extension is not None:
            terms.append((candidate.steps, extension))
    factor = sharpness(held_out[judges], labels[judges], _typical_lead(F))

    shares = {candidate.name: float(weight / weights.sum()) for candidate, _, weight in chosen}
    summary = ", ".join(f"{share:.0%} {name}" for name, share in list(shares.items())[:3])
    return AutoFit(
        softmax(factor * F, axis=1),
        None if X is None else Blend(terms, intercept, factor),
        {"estimated_accuracy": accuracy, "chosen": summary} | _shortcuts(X, exact, lean, landmarks),
        held_out=softmax(factor * held_out, axis=1),
        weights=shares,
        estimated_accuracy=accuracy,
    )


def _landmarks(labeled: int) -> Array | None:
    if labeled <= LANDMARKS:
        return None
    return np.sort(np.random.default_rng(0).choice(labeled, LANDMARKS, replace=False))


def _typical_lead(F: Array) -> float:
    return float(np.mean(F.max(axis=1) - F.mean(axis=1)))


def _shortcuts(
    X: Features | None, exact: bool, lean: bool, landmarks: Array | None
) -> dict[str, Any]:
    taken = {
        "lean_portfolio": lean,
        "landmarks": landmarks is not None and len(landmarks),
        "approximate_neighbors": is_approximate(X, exact),
        "approximate_components": X is not None and is_sketched(X, exact),
    }
    return {name: value for name, value in taken.items() if value}

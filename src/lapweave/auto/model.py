"""Fit a portfolio of models, weigh them on held-out labels, and calibrate the blend."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import softmax

from lapweave.arrays import Array, Features, Labels, one_hot
from lapweave.auto.blend import Opinion, Probabilities, Term, blend
from lapweave.auto.calibration import sharpness
from lapweave.auto.portfolio import Candidate, Portfolio, portfolio
from lapweave.auto.ridge import Regression, regress, scores_without
from lapweave.auto.spectrum import is_sketched
from lapweave.auto.stacking import Stack, balanced_folds, stack
from lapweave.fit import Fit
from lapweave.graph import Points
from lapweave.memory import require_memory
from lapweave.neighbors import is_approximate
from lapweave.progress import progress

LEAN_FROM = 10_000
LANDMARKS = 2500
LEAN_LANDMARKS = 1000


@dataclass(eq=False, kw_only=True)
class AutoFit(Fit):
    """A fit whose scores are probabilities."""

    held_out: Array  # the labeled rows' out-of-sample ones; even, for a class's only label
    weights: dict[str, float] = field(default_factory=dict)  # falling, and summing to one
    estimated_accuracy: float = np.nan


def fit_auto(
    points: Points, y: Labels, *, exact: bool = False, lean: bool | None = None
) -> AutoFit:
    """`y` holds each of the classes 0 to c - 1, and -1 for unlabeled points."""
    labels, classes, X = y[y >= 0], int(y.max()) + 1, points.features
    if classes == 1:
        extend = None if X is None else Probabilities([], 1)
        notes = {"estimated_accuracy": np.nan, "chosen": "the only class"}
        return AutoFit(np.ones((len(y), 1)), extend, notes, held_out=np.ones((len(labels), 1)))

    lean = not exact and (len(y) >= LEAN_FROM if lean is None else lean)
    landmarks = _landmarks(len(labels), exact, lean)
    opinion, held_out = _consult(portfolio(points, exact, lean), y, landmarks)

    judged = np.bincount(labels)[labels] > 1
    right = judged & (held_out.argmax(axis=1) == labels)
    accuracy = float(right.mean()) if judged.any() else np.nan
    factor = sharpness(opinion.scores, held_out[judged], labels[judged])
    terms = [(factor * opinion.shares[name], term) for name, term in opinion.terms.items()]
    chosen = ", ".join(f"{share:.0%} {name}" for name, share in list(opinion.shares.items())[:3])
    return AutoFit(
        softmax(factor * opinion.scores, axis=1),
        None if X is None else Probabilities(terms, classes),
        {"estimated_accuracy": accuracy, "chosen": chosen} | _shortcuts(X, exact, lean, landmarks),
        held_out=softmax(factor * held_out, axis=1),
        weights=opinion.shares,
        estimated_accuracy=accuracy,
    )


def _consult(models: Portfolio, y: Labels, landmarks: Array | None) -> tuple[Opinion, Array]:
    """The blend of the models, and its out-of-sample scores on the labeled points."""
    rows, candidates = np.flatnonzero(y >= 0), models.candidates
    basis, T = rows if landmarks is None else rows[landmarks], _targets(y[rows])
    fits = [regress(c.kernel, rows, T, landmarks) for c in progress(candidates, "candidates")]
    left_out = np.array([fit.left_out for fit in fits])
    trusted = np.array([candidate.trusted for candidate in candidates])
    folds = balanced_folds(left_out[trusted].mean(axis=0), y[rows])
    first = stack(left_out, y[rows], trusted, folds)
    opinion = blend(
        (weight, _opinion(candidate, fit, basis))
        for weight, candidate, fit in zip(first.weights, candidates, fits, strict=True)
        if weight > 0
    )
    # Self-training needs labels to check it by, and more points than those to learn from.
    if not (models.self_training and folds and landmarks is None and 2 * len(rows) < len(y)):
        return opinion, first.held_out

    retrained = models.self_training.held_out(_fold_scores(candidates, first, y, folds), y, folds)
    second = stack(np.array([first.held_out, retrained]), y[rows], np.array([True, False]), folds)
    opinions = opinion, models.self_training.opinion(opinion.scores, y)
    return blend(zip(second.weights, opinions, strict=True)), second.held_out


def _targets(labels: Labels) -> Array:
    Q = one_hot(labels)
    return Q - 1 / Q.shape[1]


def _opinion(candidate: Candidate, fit: Regression, basis: Array) -> Opinion:
    scores, extension = candidate.kernel.expand(basis, fit.A)
    term = None if extension is None else Term(candidate.steps, extension, fit.intercept)
    return Opinion.of(candidate.name, scores + fit.intercept, term)


def _fold_scores(candidates: list[Candidate], first: Stack, y: Labels, folds: list[Array]) -> Array:
    """The first round as it would have gone without each fold: n by folds by classes."""
    rows, F = np.flatnonzero(y >= 0), np.zeros((len(y), len(folds), y.max() + 1))
    for candidate, weights in zip(candidates, first.fold_weights.T, strict=True):
        if len(using := np.flatnonzero(weights)):
            own = scores_without(
                candidate.kernel, rows, _targets(y[rows]), [folds[i] for i in using]
            )
            F[:, using] += weights[using, None] * own
    return F


def _landmarks(labeled: int, exact: bool, lean: bool) -> Array | None:
    """Which of the labeled points the kernels are expanded on, unless it is all of them."""
    count = labeled if exact else min(labeled, LEAN_LANDMARKS if lean else LANDMARKS)
    what, instead = f"a kernel on {labeled:,} labeled points", "leave `exact` off, or label fewer"
    require_memory(32 * labeled * count, what, instead)
    if count == labeled:
        return None
    return np.sort(np.random.default_rng(0).choice(labeled, count, replace=False))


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

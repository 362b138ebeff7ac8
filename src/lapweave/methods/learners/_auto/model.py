"""Fit a portfolio of models, weigh them on held-out labels, and calibrate the blend."""

from dataclasses import dataclass, field

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax

from lapweave._utils.memory import require_memory
from lapweave._utils.progress import progress
from lapweave.core.fit import Fit
from lapweave.core.options import Notes
from lapweave.core.points import Points
from lapweave.methods.learners._auto.blend import Blend, Probabilities, blend
from lapweave.methods.learners._auto.calibration import inverse_temperature
from lapweave.methods.learners._auto.portfolio import Candidate, Portfolio, portfolio
from lapweave.methods.learners._auto.ridge import Regression, regress, scores_without
from lapweave.methods.learners._auto.spectrum import is_sketched
from lapweave.methods.learners._auto.stacking import stack
from lapweave.numerics.arrays import Array, Features, Labels, blocks, one_hot
from lapweave.numerics.neighbors.search import is_approximate
from lapweave.numerics.transforms import Shift
from lapweave.selection.accuracy import estimate_accuracy
from lapweave.selection.folds import stacking_folds

LEAN_FROM = 10_000
LANDMARKS = 2500
LEAN_LANDMARKS = 1000


@dataclass(eq=False, kw_only=True)
class AutoFit(Fit):
    """A fit whose scores are probabilities, or zeros for a node that no label reaches."""

    held_out: Array  # for the labeled rows, out of sample; uniform for a class's only label
    weights: dict[str, float] = field(default_factory=dict)  # of the models, largest first

    @property
    def estimated_accuracy(self) -> float:
        return float(self.notes["estimated_accuracy"])


def fit_auto(
    points: Points, y: Labels, *, exact: bool = False, lean: bool | None = None
) -> AutoFit:
    """`y` holds each of the classes 0 to c - 1, and -1 for unlabeled points."""
    if points.edges is None:
        points = points.plain  # class groups, which come from hidden labels, would split copies
    X, copies = points.features, points.copies
    classes = int(y.max()) + 1
    if classes == 1 or len(copies) == 1:
        return _label_shares(points, y)

    # The models see each distinct row once, in order of content, so row order decides nothing.
    order = np.lexsort((y[y >= 0], copies.index[y >= 0]))
    rows, labels = copies.index[y >= 0][order], y[y >= 0][order]
    lean = not exact and (len(copies) >= LEAN_FROM if lean is None else lean)
    landmarks = _landmarks(rows, exact, lean)
    models = portfolio(points, exact, lean)
    require_memory(
        classes * (8 * len(models.candidates) * len(rows) + 40 * len(y)),
        f"scores for {classes:,} classes on {len(y):,} points",
        "use fewer classes or points",
    )
    blended, held_out = _fit_and_stack(models, rows, labels, landmarks)

    testable = np.bincount(labels)[labels] > 1  # a class's only label cannot be held out
    factor = inverse_temperature(blended.scores, held_out[testable], labels[testable])
    terms = [(factor * blended.weights[name], term) for name, term in blended.scorers.items()]
    chosen = ", ".join(f"{share:.0%} {name}" for name, share in list(blended.weights.items())[:3])
    approximations = _approximations(points.distinct.features, exact, lean, landmarks)
    P = softmax(factor * blended.scores, axis=1)[copies.index]
    if X is None:  # a graph alone says nothing about a component without a label
        component = connected_components(points.edges, directed=False)[1]
        P[~np.isin(component, component[y >= 0])] = 0
    held_out = softmax(factor * held_out, axis=1)[np.argsort(order)]
    return AutoFit(
        P,
        None if X is None else Probabilities(terms, classes),
        {**estimate_accuracy(points, y, P, held_out).notes, "chosen": chosen, **approximations},
        held_out=held_out,
        weights=blended.weights,
    )


def _label_shares(points: Points, y: Labels) -> AutoFit:
    """With one class, or no two rows that differ, predict each class's share of the labels."""
    labels = y[y >= 0]
    shares = np.bincount(labels) / len(labels)
    P = np.tile(shares, (len(y), 1))
    held_out = P[y >= 0]
    notes = estimate_accuracy(points, y, P, held_out).notes
    if np.isfinite(notes["estimated_accuracy"]):
        notes["estimated_accuracy"] = float(shares.max())  # no row is harder than another
    chosen = "the only class" if len(shares) == 1 else "the commonest class, as no feature varies"
    return AutoFit(
        P,
        None if points.features is None else Probabilities([], len(shares), np.log(shares)),
        {**notes, "chosen": chosen},
        held_out=held_out,
    )


def _fit_and_stack(
    models: Portfolio, rows: Array, labels: Labels, landmarks: Array | None
) -> tuple[Blend, Array]:
    """The blend of the models, and its out-of-sample scores for each label.

    `rows` holds each label's distinct row, and so names a row once for every labeled copy of it.
    """
    candidates, self_training = models
    T = one_hot(labels) - 1 / (labels.max() + 1)
    basis = rows if landmarks is None else rows[landmarks]
    fits = []
    left_out = np.empty((len(candidates), *T.shape), np.float32)
    for index, candidate in enumerate(progress(candidates, "candidates")):
        fit, left_out[index] = regress(candidate.kernel, rows, T, landmarks)
        fits.append(fit)
    is_default = np.array([candidate.is_default for candidate in candidates])
    folds = stacking_folds(labels, left_out[is_default].mean(axis=0, dtype=float))
    first = stack(left_out, labels, is_default, folds)
    del left_out
    blended = blend(
        (weight, _as_blend(candidate, fit, basis))
        for weight, candidate, fit in zip(first.weights, candidates, fits, strict=True)
        if weight > 0
    )
    # Self-training needs labels to check it by, and more points than those to learn from.
    n = len(blended.scores)
    if not (self_training and folds and landmarks is None and 2 * len(rows) < n):
        return blended, first.held_out

    retrained = np.zeros(T.shape)
    for part in blocks(len(folds), blended.scores.size):
        F = _fold_scores(candidates, first.fold_weights[part], rows, T, folds[part], n)
        retrained += self_training.held_out(F, rows, labels, folds[part])
    second = stack(np.array([first.held_out, retrained]), labels, np.array([True, False]), folds)
    rounds = blended, self_training.fit(blended.scores, rows, labels)
    return blend(zip(second.weights, rounds, strict=True)), second.held_out


def _as_blend(candidate: Candidate, fit: Regression, basis: Array) -> Blend:
    scores, extension = candidate.kernel.expand(basis, fit.A.astype(float))
    scorer = candidate.transform.then(extension, Shift(-fit.intercept))
    return Blend(scores + fit.intercept, {candidate.name: 1.0}, {candidate.name: scorer})


def _fold_scores(
    candidates: list[Candidate], weights: Array, rows: Array, T: Array, folds: list[Array], n: int
) -> Array:
    """The first round as it would have gone without each fold: n by folds by classes."""
    F = np.zeros((n, len(folds), T.shape[1]))
    for candidate, by_fold in zip(candidates, weights.T, strict=True):
        if len(using := np.flatnonzero(by_fold)):
            own = scores_without(candidate.kernel, rows, T, [folds[i] for i in using])
            F[:, using] += by_fold[using, None] * own
    return F


def _landmarks(rows: Array, exact: bool, lean: bool) -> Array | None:
    """The labeled points for a Nyström approximation, or None to use all of them."""
    labeled = len(rows)
    distinct = np.unique(rows, return_index=True)[1]
    count = min(len(distinct), labeled if exact else LEAN_LANDMARKS if lean else LANDMARKS)
    what = f"a kernel on {labeled:,} labeled points"
    instead = "leave `exact` off, or label fewer"
    # Copies add nothing to a basis, but dropping them pays only if they are many.
    if count == len(distinct) and labeled <= max(2 * count, LEAN_LANDMARKS):
        require_memory(32 * labeled**2, what, instead)
        return None
    require_memory(32 * labeled * count, what, instead)
    return np.sort(np.random.default_rng(0).choice(distinct, count, replace=False))


def _approximations(X: Features | None, exact: bool, lean: bool, landmarks: Array | None) -> Notes:
    taken: Notes = {
        "lean_portfolio": lean,
        "landmarks": landmarks is not None and len(landmarks),
        "approximate_neighbors": is_approximate(X, exact),
        "approximate_components": X is not None and is_sketched(X, exact),
    }
    return {name: value for name, value in taken.items() if value}

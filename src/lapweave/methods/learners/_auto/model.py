"""Fit a portfolio of models, weigh them on held-out labels, and calibrate the blend."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax

from lapweave._utils.memory import require_memory
from lapweave.core.fit import Fit
from lapweave.core.options import Notes
from lapweave.core.points import Points
from lapweave.methods.learners._auto import constants
from lapweave.methods.learners._auto.blend import Probabilities
from lapweave.methods.learners._auto.calibration import inverse_temperature
from lapweave.methods.learners._auto.candidates import Task
from lapweave.methods.learners._auto.description import in_words
from lapweave.methods.learners._auto.portfolio import portfolio
from lapweave.methods.learners._auto.sizes import size_ratios
from lapweave.methods.learners._auto.spectrum import is_sketched
from lapweave.methods.learners._auto.stages import fit_portfolio
from lapweave.numerics.arrays import Array, Features, Labels
from lapweave.numerics.neighbors.search import is_approximate
from lapweave.selection.accuracy import Estimate, estimate_accuracy


@dataclass(eq=False, kw_only=True)
class AutoFit(Fit):
    """A fit whose scores are probabilities, or zeros for a node that no label reaches."""

    held_out: Array  # for the labeled rows, out of sample; uniform for a class's only label
    estimate: Estimate
    estimate_with: Callable[[Array | None], Estimate]  # these class weights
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
    lean = not exact and (len(copies) >= constants.LEAN_FROM if lean is None else lean)
    landmarks = _landmarks(rows, exact, lean)
    models = portfolio(points, exact, lean)
    require_memory(
        classes * (8 * len(models.candidates) * len(rows) + 40 * len(y)),
        f"scores for {classes:,} classes on {len(y):,} points",
        "use fewer classes or points",
    )
    task = Task.of(rows, labels, landmarks)
    blended, held_out, instability, opinion = fit_portfolio(models, task, len(copies))

    F = blended.scores[-1].T.astype(float)
    # Held-out labels of one class alone would reward any bias toward that class with confidence.
    tested = task.tested if len(set(labels[task.tested])) > 1 else task.tested[:0]
    factor = inverse_temperature(F, held_out[tested], labels[tested])
    # The models take the labels' shares for the classes'. Bayes's rule corrects for the difference.
    predicted = softmax(factor * F, axis=1).sum(axis=0)
    offset = np.log(size_ratios(predicted, np.bincount(labels)))
    if opinion is not None:
        skew = offset.var(ddof=1)
        blended, held_out, uncalibrated = opinion.added_to(blended, held_out, factor, skew)
        F = blended.scores[-1].T.astype(float)
        factor = inverse_temperature(F, held_out[tested], labels[tested])
        offset *= factor / uncalibrated  # so that calibrating again changes no prediction
    terms = [(factor * own, term) for term, own in blended.terms.items()]
    chosen = in_words(blended.shares)
    approximations = _approximations(points.distinct.features, exact, lean, landmarks)
    P = softmax(factor * F + offset, axis=1)[copies.index]
    if X is None:  # a graph alone says nothing about a component without a label
        component = connected_components(points.edges, directed=False)[1]
        P[~np.isin(component, component[y >= 0])] = 0
    held_out = softmax(factor * held_out, axis=1)[np.argsort(order)]
    walk = models.refiners[0].walk
    judge = partial(estimate_accuracy, points, y, P, held_out, walk=walk, instability=instability)
    estimate = judge()
    return AutoFit(
        P,
        None if X is None else Probabilities(terms, classes, offset),
        {**estimate.notes, "chosen": chosen, **approximations},
        held_out=held_out,
        estimate=estimate,
        estimate_with=judge,
        weights=blended.shares,
    )


def _label_shares(points: Points, y: Labels) -> AutoFit:
    """With one class, or no two rows that differ, predict each class's share of the labels."""
    labels = y[y >= 0]
    shares = np.bincount(labels) / len(labels)
    P = np.tile(shares, (len(y), 1))
    held_out = P[y >= 0]
    judge = partial(estimate_accuracy, points, y, P, held_out)
    estimate = judge()
    notes = estimate.notes
    if np.isfinite(notes["estimated_accuracy"]):
        notes["estimated_accuracy"] = float(shares.max())  # no row is harder than another
    chosen = "the only class" if len(shares) == 1 else "the commonest class, as no feature varies"
    return AutoFit(
        P,
        None if points.features is None else Probabilities([], len(shares), np.log(shares)),
        {**notes, "chosen": chosen},
        held_out=held_out,
        estimate=estimate,
        estimate_with=judge,
    )


def _landmarks(rows: Array, exact: bool, lean: bool) -> Array | None:
    """The labeled points for a Nyström approximation, or None to use all of them."""
    labeled = len(rows)
    distinct = np.unique(rows, return_index=True)[1]
    most = constants.LEAN_LANDMARKS if lean else constants.LANDMARKS
    count = min(len(distinct), labeled if exact else most)
    what = f"a kernel on {labeled:,} labeled points"
    instead = "leave `exact` off, or label fewer"
    # Copies add nothing to a basis, but dropping them pays only if they are many.
    if count == len(distinct) and labeled <= max(2 * count, constants.LEAN_LANDMARKS):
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

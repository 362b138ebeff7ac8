"""Finding the rows that are unlike every labeled class.

Three signs speak for such a row, and each catches cases that the others miss: it is far from the
nearest label, random walks from it seldom meet a label, and the classifier is unsure of it. Their
sum is compared with that of the labeled rows, each taken as if it had no label.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse, special

from lapweave._utils.caching import shared
from lapweave.core.fit import NeighborMean
from lapweave.core.points import Points
from lapweave.estimators.neighborhoods import Projection, neighbor_weights, overview
from lapweave.numerics.arrays import Array, Features, Labels
from lapweave.numerics.products import Recurrence
from lapweave.numerics.smoothing import Smoothing
from lapweave.selection.geometry import LabelDistance, label_distances, label_mass

FOLDS = 10
CONTINUE = 0.9  # the chance that a walk takes another step
STEPS = 30
LEAST_MASS = 0.01  # of the mean mass; less says nothing more
SUREST = 0.999
# The spreads among a few labels are unreliable, so they are pulled toward a prior worth this many.
PRIOR_LABELS = 4
PRIOR_VARIANCE = 5.0  # of the sum: 3 if the signs were independent, and 9 if they were the same
# In log odds. Where the classifier is about equally sure of all labels, a little less is no sign.
LEAST_DOUBT_DEVIATION = 0.75
FALSE_DISCOVERY_RATE = 0.05
ALWAYS_NOVEL = 0.999


@dataclass(frozen=True, eq=False)
class Scale:
    """From the signs to novelty: the share of a labeled class's rows that would show less."""

    weights: Array
    center: float
    spread: float
    degrees_of_freedom: int

    @classmethod
    def of(cls, signs: Array, is_reference: Array) -> "Scale":
        """Student's prediction distribution for one more row like the reference rows."""
        count = int(is_reference.sum())
        reference = signs[is_reference] if count else np.median(signs, axis=0)[None]
        pooled = count * reference.var(axis=0) + PRIOR_LABELS / 2 * signs.var(axis=0)
        deviations = np.sqrt(pooled / (count + PRIOR_LABELS / 2))
        deviations[-1] = max(deviations[-1], LEAST_DOUBT_DEVIATION)
        weights = 1 / np.where(deviations > 1e-9, deviations, np.inf)
        sums = reference @ weights
        freedom = len(sums) - 1 + PRIOR_LABELS
        variance = (len(sums) * sums.var() + PRIOR_LABELS * PRIOR_VARIANCE) / freedom
        return cls(weights, float(sums.mean()), np.sqrt(variance * (1 + 1 / len(sums))), freedom)

    def __call__(self, signs: Array) -> Array:
        deviations = (signs @ self.weights - self.center) / self.spread
        return special.stdtr(self.degrees_of_freedom, deviations)


@dataclass(frozen=True, eq=False)
class Novelty:
    """The novelty of new rows, from their features and their class probabilities."""

    to_label: LabelDistance
    typical_distance: float
    largest_distance: float  # of the fitted rows
    projection: Projection
    mass: NeighborMean  # from projected rows
    scale: Scale

    def __call__(self, X: Features, P: Array) -> Array:
        mass = self.mass(self.projection(X))[:, 0]
        distances = self.to_label(X)
        # Beyond all fitted rows, neighbors and a sure classifier are no signs of being familiar.
        reach = (self.largest_distance / np.maximum(distances, self.largest_distance)) ** 2
        confidence = reach * P.max(axis=1) + (1 - reach) / P.shape[1]
        novelty = self.scale(_signs(distances / self.typical_distance, reach * mass, confidence))
        return np.where(distances > 0, novelty, 0)


def fit_novelty(
    points: Points, y: Labels, P: Array, held_out: Array
) -> tuple[Array, Novelty | None]:
    """Each row's novelty, which is 0 if it or a copy is labeled, and the function for new rows.

    `P` has every row's class probabilities, and `held_out` each labeled row's without its label.
    """
    copies, labeled = points.copies, points.copies.index[y >= 0]
    labels_here = np.bincount(labeled, minlength=len(copies))
    is_labeled = labels_here > 0
    confidence = P.max(axis=1)[copies.first]
    summed = np.bincount(labeled, held_out.max(axis=1), len(copies))
    confidence[is_labeled] = summed[is_labeled] / labels_here[is_labeled]
    # Without its label, a class's only labeled row is novel, so it cannot show what is usual.
    rows, classes = np.unique([labeled, y[y >= 0]], axis=1)
    is_reference = np.isin(np.arange(len(copies)), rows[np.bincount(classes)[classes] > 1])

    mass = label_mass(partial(_pagerank(points), steps=STEPS), is_labeled, FOLDS).astype(float)
    if points.features is None:
        signs = _signs(np.zeros(len(copies)), mass, confidence)
        return (Scale.of(signs, is_reference)(signs) * ~is_labeled)[copies.index], None
    to_label, distances = label_distances(points, is_labeled)
    typical = float(distances[is_labeled].mean() or distances.mean() or 1)
    signs = _signs(distances / typical, mass, confidence)
    scale = Scale.of(signs, is_reference)
    projection, coordinates = overview(points)
    extend = Novelty(
        to_label,
        typical,
        float(distances.max() or 1),
        projection,
        NeighborMean(coordinates, mass[:, None]),
        scale,
    )
    return (scale(signs) * ~is_labeled)[copies.index], extend


def novelty_threshold(novelty: Array) -> float:
    """The novelty from which a row counts as novel, given that of the unlabeled rows.

    It is lower if many rows are near it, by the procedure of Benjamini and Hochberg (1995).
    """
    descending = np.sort(novelty)[::-1]
    allowed = FALSE_DISCOVERY_RATE * np.arange(1, len(novelty) + 1) / max(len(novelty), 1)
    return float(descending[1 - descending <= allowed].min(initial=ALWAYS_NOVEL))


def _signs(distances: Array, mass: Array, confidence: Array) -> Array:
    doubt = -special.logit(np.clip(confidence, 1 - SUREST, SUREST))
    return np.column_stack([np.log1p(distances), -np.log(mass + LEAST_MASS), doubt])


@shared()
def _pagerank(points: Points) -> Smoothing:
    """Random walks that may stop at any step."""
    W = neighbor_weights(points)
    degrees = W.sum(axis=1)
    step = sparse.diags_array(CONTINUE / np.where(degrees > 0, degrees, 1)) @ W
    return Smoothing(CONTINUE, Recurrence.of(step))

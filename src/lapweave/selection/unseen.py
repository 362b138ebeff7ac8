"""How many of the unlabeled rows belong to classes that have no label yet."""

from functools import partial

import numpy as np
from scipy import optimize

from lapweave.numerics.arrays import Array
from lapweave.numerics.products import Recurrence
from lapweave.selection.geometry import label_mass

# A walk of one leg seldom leaves its class. Each further leg counts less, and so matters only for
# the rows that the shorter walks leave without a label, such as those along a thin manifold.
LEGS, STEPS_PER_LEG, FADE = 4, 5, 0.1
FOLDS = 31  # with the column of all labels, these fill one pass of a `Recurrence`
LEAST_MASS = 1e-8  # of the mean mass; less says nothing more


def unseen_chances(
    walk: Recurrence | None, labeled: Array, is_alone: Array, unlabeled: Array
) -> Array:
    """For the unlabeled rows, the chance that their class has no label.

    Among random labels, its mean is the share that are alone in their class (Good 1953). But labels
    that were sought out, or spread over the data, are alone far more often. The graph tells these
    cases apart: a row counts as unseen as often as the labels that are equally remote from other
    labels are alone. `labeled` and `unlabeled` name each row's node in the walk.
    """
    if walk is None or not (is_alone.any() and len(unlabeled)):
        return np.full(len(unlabeled), is_alone.mean())
    is_labeled = np.bincount(labeled, minlength=len(walk.order)) > 0
    mass = label_mass(partial(_spread, walk), is_labeled, FOLDS)
    remoteness = -np.log(mass + LEAST_MASS)
    levels, level, sizes = np.unique(remoteness[labeled], return_inverse=True, return_counts=True)
    chances = optimize.isotonic_regression(np.bincount(level, is_alone) / sizes, weights=sizes).x
    # Labels that are spread out are all remote. Nearer to them than that, the chance falls to zero.
    chances = np.interp(remoteness[unlabeled], np.r_[remoteness.min(), levels], np.r_[0, chances])
    # A lone label or two are weak evidence, unless they all but settle a row's case.
    return chances ** (1 + 2 / is_alone.sum()) * ~is_labeled[unlabeled]


def _spread(walk: Recurrence, values: Array) -> Array:
    total = np.zeros(values.shape)
    for leg in range(LEGS):
        values = walk.run(values, np.zeros_like(values), STEPS_PER_LEG)
        total += FADE**leg * values
    return total

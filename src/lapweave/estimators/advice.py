"""Which rows no label reaches, and which labels to check."""

import numpy as np
from scipy import special
from scipy.sparse.csgraph import connected_components

from lapweave.core.points import Points
from lapweave.estimators.neighborhoods import neighbor_weights
from lapweave.numerics.arrays import Array, Labels

SIGNIFICANCE = 0.05
LEAST_RECOGNIZED = 3  # labels of a class, before one more of it can look wrong
ODDS_AGAINST = 5  # a suspect label, between two classes
ALWAYS_ORDINARY = 0.99  # a confidence


def unreached(points: Points, y: Labels) -> Array:
    """The rows that no chain of neighbors joins to a labeled one. Duplicates count as one row."""
    component = connected_components(neighbor_weights(points), directed=False)[1]
    component = component[points.copies.index]
    return ~np.isin(component, component[y >= 0])


def suspects(points: Points, y: Labels, P: Array, held_out: Array) -> dict[int, int]:
    """The rows whose labels look wrong, worst first, each with its likelier class.

    `P` has every row's class probabilities, and `held_out` each labeled row's without its label.
    A label is doubted if three in four of the others in its class are recognized, and its row is an
    ordinary member of another class, which is much likelier even were the two equally common.
    """
    rows = np.flatnonzero(y >= 0)
    labels = y[rows]
    counts = np.bincount(labels)
    best, top = held_out.argmax(axis=1), held_out.max(axis=1)
    judged = counts[labels] > 1  # a class's only label cannot be predicted from the others
    if not _is_credible(best[judged], labels[judged]):
        return {}
    recognized = np.bincount(labels, best == labels)[labels]
    is_known = (recognized >= LEAST_RECOGNIZED) & (4 * recognized >= 3 * (counts[labels] - 1))
    own = held_out[np.arange(len(rows)), labels]
    rarity = np.maximum(counts[best] / counts[labels], 1)
    # Among many classes, each has a small probability, and some rival leads it by far.
    is_outdone = top > own * rarity * ODDS_AGAINST * np.sqrt(len(counts) - 1)
    doubted = is_known & is_outdone & (top > np.maximum(_ordinary_confidence(P)[best], 0.5))
    worst_first = np.lexsort((points.copies.index[rows], own))
    return {int(rows[i]): int(best[i]) for i in worst_first if doubted[i]}


def _is_credible(predicted: Labels, labels: Labels) -> bool:
    """Whether most predictions are right, and more than luck explains, by a binomial test."""
    if 2 * (right := np.sum(predicted == labels)) <= len(labels):
        return False
    chance = np.bincount(predicted, minlength=labels.max() + 1)[labels].mean() / len(labels)
    return bool(special.bdtrc(right - 1, len(labels), chance) < SIGNIFICANCE)


def _ordinary_confidence(P: Array) -> Array:
    """For each class, the confidence that nine in ten of the rows predicted as it reach."""
    predicted, confidence = P.argmax(axis=1), P.max(axis=1)
    ordinary = np.zeros(P.shape[1])
    for label in np.unique(predicted):
        ordinary[label] = np.quantile(confidence[predicted == label], 0.1)
    return np.minimum(ordinary, ALWAYS_ORDINARY)

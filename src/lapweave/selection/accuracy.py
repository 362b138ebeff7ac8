"""How accurate a classifier is on the unlabeled rows, as judged by its held-out labels.

The plain share of held-out labels that are predicted right misleads in several ways, and each has a
correction here:

- The labeled rows may be harder than the rest. They are if they were chosen for that. So the
  held-out labels only calibrate the confidence, which is then averaged over the unlabeled rows.
- Some classes may have no label yet. Their share is estimated from the classes that have just one.
- A labeled copy of a labeled row gives the answer away. Such rows count only as far as unlabeled
  rows have that help too.
- With the same few labels for each class, a held-out one is at a disadvantage. See `_quota_gain`.
- With few unlabeled rows, their accuracy varies by chance. That widens the interval.
"""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from lapweave.core.points import Points
from lapweave.numerics.arrays import Array, Labels
from lapweave.selection.geometry import label_distances

LEVEL = 0.9
# How far a classifier's log odds are expected to be off, in their level and in their slope.
PRIOR_DEVIATIONS = np.array([0.6, 0.3])
SUREST = 0.999
# Held-out labels are not independent trials: each trains the others' fits, and all of them choose
# the model. This is how much that adds to the variance, as measured by benchmarks/advice.py.
DEPENDENCE = 1.4
QUOTA_DISPERSION = 0.1  # the variance of the counts over their mean; about 1 or more at random


@dataclass(frozen=True, eq=False)
class Estimate:
    accuracy: float  # NaN if no label can be tested
    interval: tuple[float, float]
    recall: Array  # of each class's held-out labels; NaN if none can be tested
    unseen: float  # the share of the unlabeled rows whose class has no label yet

    @property
    def notes(self) -> dict[str, float]:
        low, high = self.interval
        return {"estimated_accuracy": self.accuracy, "accuracy_low": low, "accuracy_high": high}


def estimate_accuracy(
    points: Points, y: Labels, P: Array, held_out: Array, class_weights: Array | float = 1.0
) -> Estimate:
    """Judge the rule that predicts the class of highest probability times weight.

    `P` has every row's class probabilities, and `held_out` each labeled row's without its label.
    If no row is unlabeled, the estimate is for further rows like the labeled ones.
    """
    # Each row is named by its distinct row, and sorted by that, so that row order changes no digit.
    order = np.lexsort((y[y >= 0], points.copies.index[y >= 0]))
    labels, labeled = y[y >= 0][order], points.copies.index[y >= 0][order]
    unlabeled = np.sort(points.copies.index[y < 0])

    counts = np.bincount(labels)
    is_alone = counts[labels] == 1
    evidence = _evidence(labeled, unlabeled) * ~is_alone
    predicted, stated = _decisions(held_out[order], class_weights)
    hits = predicted == labels
    tested = np.bincount(labels, evidence)
    recall = np.bincount(labels, evidence * hits) / np.where(tested > 0, tested, np.nan)
    if evidence.sum() < 2 or len(counts) == 1:
        return Estimate(np.nan, (0.0, 1.0), recall, 0.0)

    confidence = _decisions(P, class_weights)[1][points.copies.first[unlabeled]]
    confidence = confidence if len(unlabeled) else stated[evidence > 0]
    chances = _unseen_chances(points, labeled, is_alone, unlabeled)
    cautious = np.mean(_recalibrated(confidence, stated, hits, evidence) * (1 - chances))
    hopeful = 1 - (1 - cautious) ** _quota_gain(counts)

    unseen = float(np.mean(chances))
    trials = _effective_trials(cautious, evidence.sum(), counts, len(unlabeled), unseen)
    low, high = wilson_interval(cautious, trials)[0], wilson_interval(hopeful, trials)[1]
    if np.sum(evidence * ~hits) <= 1 and unseen < 0.01:  # one miss may be a row like no other
        high = 1.0
    return Estimate(float(cautious + hopeful) / 2, (low, high), recall, unseen)


def is_quota(counts: Array) -> bool:
    """Whether the classes' numbers of labels are more even than random draws would make them."""
    return bool(counts.min() > 1 and counts.var() < QUOTA_DISPERSION * counts.mean())


def wilson_interval(share: float, trials: float) -> tuple[float, float]:
    """Wilson's (1927) score interval for a share of successes."""
    pull = special.ndtri((1 + LEVEL) / 2) ** 2 / trials
    center = (share + pull / 2) / (1 + pull)
    radius = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return float(center - radius), float(center + radius)


def _decisions(P: Array, class_weights: Array | float) -> tuple[Labels, Array]:
    """Each row's predicted class, and its probability."""
    predicted = (P * class_weights).argmax(axis=1)
    return predicted, P[np.arange(len(P)), predicted]


def _evidence(labeled: Array, unlabeled: Array) -> Array:
    """Each label's weight, such that labeled copies help no more of them than of the other rows."""
    is_helped = np.bincount(labeled)[labeled] > 1
    others_helped = np.isin(unlabeled, labeled)
    if not is_helped.any() or others_helped.all():
        return np.ones(len(labeled))
    odds = others_helped.sum() / np.sum(~others_helped)
    return np.where(is_helped, min(odds * (np.sum(~is_helped) + 1) / is_helped.sum(), 1), 1)


def _recalibrated(confidence: Array, stated: Array, hits: Array, evidence: Array) -> Array:
    """Correct `confidence` by a logistic regression of the hits on their `stated` confidence."""
    log_odds, stated_log_odds = (
        special.logit(np.clip(p, 1 - SUREST, SUREST)) for p in (confidence, stated)
    )
    center = np.average(stated_log_odds, weights=evidence)
    A = np.column_stack([np.ones(len(hits)), stated_log_odds - center])

    def loss(correction: Array) -> tuple[float, Array]:
        z = stated_log_odds + A @ correction
        penalty = correction / PRIOR_DEVIATIONS**2
        value = evidence @ (np.logaddexp(0, z) - hits * z) + penalty @ correction / 2
        return value, (evidence * (special.expit(z) - hits)) @ A + penalty

    shift, slope = optimize.minimize(loss, np.zeros(2), jac=True).x
    return special.expit(log_odds + shift + slope * (log_odds - center))


def _quota_gain(counts: Array) -> float:
    """The power to which one more label of a row's class could at best raise the error rate.

    With k labels for each class, a held-out one has k - 1 left, against k of each rival. Were each
    a separate chance to be recognized, the power would be k / (k - 1). The gain fades with the
    number of rivals. Random labels need no such allowance, since their classes' counts vary anyway.
    """
    return 1 + (1 - 2 / len(counts)) / (counts.mean() - 1) if is_quota(counts) else 1


def _effective_trials(
    accuracy: float, tested: float, counts: Array, unlabeled: int, unseen: float
) -> float:
    """The number of independent trials that would leave as much doubt about the accuracy."""
    relative_variance = DEPENDENCE / (tested + np.sum(counts == 1))
    if unlabeled:
        relative_variance += 1 / unlabeled
    if unseen:  # the classes with two labels add to the variance of Good's estimate (Esty 1983)
        variance = (accuracy / (1 - unseen)) ** 2 * 2 * np.sum(counts == 2) / counts.sum() ** 2
        relative_variance += variance / (accuracy * (1 - accuracy))
    return 1 / relative_variance


def _unseen_chances(
    points: Points, labeled: Array, is_alone: Array, unlabeled: Array
) -> Array | float:
    """For the unlabeled rows, the chance that their class has no label.

    Among random labels, its mean is the share that are alone in their class (Good 1953). But a user
    may have sought out one example of a class, and then that share says nothing. Distances tell the
    two apart: a row counts as unseen as often as the labels that are as far from another are alone.
    """
    if not (is_alone.any() and len(unlabeled)) or points.features is None:
        return float(is_alone.mean())
    is_labeled = np.bincount(labeled, minlength=len(points.copies)) > 0
    distances = label_distances(points, is_labeled)[1]
    levels, level, sizes = np.unique(distances[labeled], return_inverse=True, return_counts=True)
    chances = optimize.isotonic_regression(np.bincount(level, is_alone) / sizes, weights=sizes).x
    return np.interp(distances[unlabeled], levels, chances) * ~is_labeled[unlabeled]

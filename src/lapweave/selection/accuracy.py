"""How accurate a classifier is on the unlabeled rows, as judged by its held-out labels.

The plain share of held-out labels that are predicted right misleads in several ways. Each has a
correction here, and none of them needs to know how the labels were chosen:

- The labeled rows may be harder or easier than the rest. So the held-out labels only calibrate the
  confidence, which is then averaged over the unlabeled rows. The less their confidence is like
  that of those rows, the wider the interval.
- A few labels are a noisy test. The share of the predictions that change without some of the labels
  is measured on many rows, and gives a prior. See `_with_prior`.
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
from lapweave.numerics.products import Recurrence
from lapweave.selection.unseen import unseen_chances

LEVEL = 0.9
SUREST = 0.999
QUOTA_DISPERSION = 0.1  # the variance of the counts over their mean; about 1 or more at random

# The numbers below were fitted to random and chosen labels. benchmarks/advice.py checks them.

# How far a classifier's log odds are expected to be off, in their level and in their slope.
PRIOR_DEVIATIONS = np.array([0.6, 0.3])
ERRORS_PER_CHANGE = 3.5  # wrong predictions, for each that changes without a fifth of the labels
PRIOR_LABELS = 20  # held-out labels that say as much about the error as those changes do
# Held-out labels are not independent trials: each trains the others' fits, and all of them choose
# the model. This is how much that adds to the variance.
DEPENDENCE = 2.0
GAIN_PER_CHANGE, GAIN_PER_UNSEEN = 1.25, 0.8  # see `_expected_gain`


@dataclass(frozen=True, eq=False)
class Estimate:
    accuracy: float  # NaN if no label can be tested
    interval: tuple[float, float]
    recall: Array  # of each class's held-out labels; NaN if none can be tested
    unseen: float  # the share of the unlabeled rows whose class has no label yet
    gain: float  # in accuracy, to be expected from as many labels again; NaN with the accuracy

    @property
    def notes(self) -> dict[str, float]:
        low, high = self.interval
        return {"estimated_accuracy": self.accuracy, "accuracy_low": low, "accuracy_high": high}


def estimate_accuracy(
    points: Points,
    y: Labels,
    P: Array,
    held_out: Array,
    class_weights: Array | None = None,
    *,
    walk: Recurrence | None = None,
    instability: float = np.nan,
) -> Estimate:
    """Judge the rule that predicts the class of highest probability times weight.

    `P` has every row's class probabilities, and `held_out` each labeled row's without its label.
    `walk` is a random walk on the distinct rows, and `instability` the share of the predictions
    that change without a fifth of the labels. If no row is unlabeled, the estimate is for further
    rows like the labeled ones.
    """
    # Each row is named by its distinct row, and sorted by that, so that row order changes no digit.
    order = np.lexsort((y[y >= 0], points.copies.index[y >= 0]))
    labels, labeled = y[y >= 0][order], points.copies.index[y >= 0][order]
    unlabeled = np.sort(points.copies.index[y < 0])
    counts = np.bincount(labels)
    is_alone = counts[labels] == 1
    evidence = _evidence(labeled, unlabeled) * ~is_alone

    rows = points.copies.first[unlabeled]
    plain = weighted = _Test.of(P, rows, held_out[order], labels, evidence, 1.0)
    if class_weights is not None:
        weighted = _Test.of(P, rows, held_out[order], labels, evidence, class_weights)
    tested = np.bincount(labels, evidence)
    recall = np.bincount(labels, evidence * weighted.hits) / np.where(tested > 0, tested, np.nan)
    if evidence.sum() < 2 or len(counts) == 1:
        return Estimate(np.nan, (0.0, 1.0), recall, 0.0, np.nan)

    chances = unseen_chances(walk, labeled, is_alone, unlabeled)
    unseen = float(np.mean(chances if len(unlabeled) else is_alone))
    is_seen = 1 - SUREST * chances if len(unlabeled) else None
    error = plain.error(is_seen, counts)
    # Instability speaks of the plain rule, so the cost of the weights is added afterwards.
    cost = 0 if weighted is plain else weighted.error(is_seen, counts) - error
    trials = evidence.sum() * plain.likeness + np.sum(is_alone)
    if np.isfinite(instability):
        error = _with_prior(error, evidence.sum(), instability, len(counts))
        trials += PRIOR_LABELS

    accuracy = float(np.clip(1 - error - cost, 0, 1) * (1 - unseen))
    interval = _interval(accuracy, trials, len(unlabeled), unseen)
    gain = _expected_gain(error, instability, unseen, counts)
    return Estimate(accuracy, interval, recall, unseen, gain)


def is_quota(counts: Array) -> bool:
    """Whether the classes' numbers of labels are more even than random draws would make them."""
    return bool(counts.min() > 1 and counts.var() < QUOTA_DISPERSION * counts.mean())


@dataclass(frozen=True, eq=False)
class _Test:
    """A decision rule's record on the held-out labels, and its confidence on the other rows."""

    hits: Array
    stated: Array  # the probability of each held-out prediction
    evidence: Array  # each label's weight
    confidence: Array

    @classmethod
    def of(
        cls,
        P: Array,
        rows: Array,
        held_out: Array,
        labels: Labels,
        evidence: Array,
        class_weights: Array | float,
    ) -> "_Test":
        predicted, stated = _decisions(held_out, class_weights)
        confidence = _decisions(P, class_weights)[1][rows] if len(rows) else stated[evidence > 0]
        return cls(predicted == labels, stated, evidence, confidence)

    def error(self, row_weights: Array | None, counts: Array) -> float:
        """The error rate on rows of the labeled classes."""
        error = 1 - np.average(self._recalibrated(), weights=row_weights)
        return float(error ** _quota_gain(counts))

    @property
    def likeness(self) -> float:
        """1 if the labels are no harder than the other rows, down to 0 if all of them are."""
        harder = np.searchsorted(np.sort(self.confidence), self.stated + 1e-9)
        return min(2 * np.average(harder, weights=self.evidence) / len(self.confidence), 1)

    def _recalibrated(self) -> Array:
        """The confidence, corrected by a logistic regression of the hits on the stated one."""
        log_odds, stated = (
            special.logit(np.clip(p, 1 - SUREST, SUREST)) for p in (self.confidence, self.stated)
        )
        hits, evidence = self.hits, self.evidence
        center = np.average(stated, weights=evidence)
        A = np.column_stack([np.ones(len(hits)), stated - center])

        def loss(correction: Array) -> tuple[float, Array]:
            z = stated + A @ correction
            penalty = correction / PRIOR_DEVIATIONS**2
            value = evidence @ (np.logaddexp(0, z) - hits * z) + penalty @ correction / 2
            return value, (evidence * (special.expit(z) - hits)) @ A + penalty

        shift, slope = optimize.minimize(loss, np.zeros(2), jac=True, method="L-BFGS-B").x
        return special.expit(log_odds + shift + slope * (log_odds - center))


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


def _quota_gain(counts: Array) -> float:
    """The power to which one more label of a row's class raises the error rate.

    With k labels for each class, a held-out one has k - 1 left, against k of each rival. Were each
    a separate chance to be recognized, the power would be k / (k - 1), and this goes half as far.
    The gain fades with the number of rivals. Random labels need no such allowance, since their
    classes' counts vary anyway.
    """
    return 1 + (1 - 2 / len(counts)) / (counts.mean() - 1) / 2 if is_quota(counts) else 1


def _with_prior(error: float, tested: float, instability: float, classes: int) -> float:
    """Move the error on so many tested labels toward the one that the instability suggests.

    Two independent fits disagree about as often as they err (Jiang et al. 2022). Ours share most of
    their labels, and so disagree less. The suggested error levels off at that of guessing.
    """
    guessing = 1 - 1 / classes
    prior = -guessing * np.expm1(-ERRORS_PER_CHANGE * instability / guessing)
    weight = PRIOR_LABELS / (PRIOR_LABELS + tested)
    if prior < error:  # clusters that have nothing to do with the classes are stable too
        weight *= _skill(error, classes)
    return float(error + weight * (prior - error))


def _skill(error: float, classes: int) -> float:
    """0 at the error of guessing, and 1 at none."""
    return max(1 - error / (1 - 1 / classes), 0)


def _interval(accuracy: float, trials: float, unlabeled: int, unseen: float) -> tuple[float, float]:
    """A normal interval for the arcsine of the root, whose variance is the same for any share.

    Unlike Wilson's, it can reach 100%, as the accuracy does once the hard rows all have labels.
    """
    relative_variance = DEPENDENCE / max(trials, 1)
    if unseen:  # the part of the error that is put down to unseen classes is less certain
        relative_variance *= 1 + unseen * (1 - unseen) / max(1 - accuracy, unseen)
    if unlabeled:
        relative_variance += 1 / unlabeled
    radius = special.ndtri((1 + LEVEL) / 2) * np.sqrt(relative_variance) / 2
    angles = np.clip(np.arcsin(np.sqrt(accuracy)) + np.array([-radius, radius]), 0, np.pi / 2)
    low, high = np.sin(angles) ** 2
    return float(low), float(high)


def _expected_gain(error: float, instability: float, unseen: float, counts: Array) -> float:
    """The accuracy that as many well-chosen labels again should add.

    They find unseen classes, and settle the predictions that still change. The latter helps as far
    as the classes can be told apart at all, and less the more labels each of them has.
    """
    changing = instability if np.isfinite(instability) else error / ERRORS_PER_CHANGE
    settled = GAIN_PER_CHANGE * changing * _skill(error, len(counts)) * counts.mean() ** -0.25
    return float((1 - unseen) * (min(settled, error) + GAIN_PER_UNSEEN * unseen))

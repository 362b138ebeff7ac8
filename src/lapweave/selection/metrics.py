"""How well scores agree with true labels.

A metric is a function `(truth, scores, classes) -> float`. `truth` has m labels, `scores` is m by
c, and `classes` has the label of each column. `truth` may have classes that have no column. Use
`decide` and not argmax, since an unreached point has no class.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lapweave.core.fit import decide
from lapweave.numerics.arrays import Array, Labels
from lapweave.selection.metric_descriptions import BUILT_IN, MetricDescription

LEAST_PROBABILITY = np.finfo(float).eps  # as in scikit-learn
CONFIDENCE_BINS = 15


@dataclass(frozen=True)
class Metric:
    function: Callable[[Labels, Array, Array], float]  # it gives NaN where it is undefined
    description: MetricDescription

    def merit(self, value: float | None) -> float:
        """Larger for the better value, and least for a missing one."""
        return -math.inf if value is None or math.isnan(value) else self.description.sign * value


def accuracy(truth: Labels, scores: Array, classes: Array) -> float:
    """An unreached point counts as wrong."""
    return float(np.mean(decide(scores, classes) == truth))


def balanced_accuracy(truth: Labels, scores: Array, classes: Array) -> float:
    """The mean recall of the classes in `truth`."""
    sizes = np.bincount(truth)
    right = np.bincount(truth, decide(scores, classes) == truth)
    return float(np.mean(right[sizes > 0] / sizes[sizes > 0]))


def macro_f1(truth: Labels, scores: Array, classes: Array) -> float:
    predicted = decide(scores, classes)
    size = max(truth.max(), classes.max()) + 1
    right = np.bincount(truth[predicted == truth], minlength=size)
    both = np.bincount(np.r_[truth, predicted[predicted >= 0]], minlength=size)
    return float(np.mean(2 * right[both > 0] / both[both > 0]))


def average_precisions(
    truth: Labels, scores: Array, classes: Array, eleven_point: bool = False
) -> dict[int, float]:
    """For each class in `truth`: uninterpolated, or in PASCAL VOC 2007's 11-point form."""
    present, S = _by_true_class(truth, scores, classes)
    order = np.argsort(-S, axis=1)
    S = np.take_along_axis(S, order, 1)
    found = np.cumsum(truth[order] == present[:, None], axis=1)
    # Tied scores make one threshold, counted at the last of them.
    threshold = np.diff(S, axis=1, append=-np.inf) != 0
    precision = threshold * found / np.arange(1, len(truth) + 1)
    recall = np.maximum.accumulate(threshold * found, axis=1) / found[:, -1:]
    if eleven_point:
        levels = np.arange(11) / 10
        values = np.mean([(precision * (recall >= level)).max(axis=1) for level in levels], axis=0)
    else:
        values = (precision * np.diff(recall, axis=1, prepend=0)).sum(axis=1)
    return dict(zip(present.tolist(), values.tolist(), strict=True))


def mean_average_precision(truth: Labels, scores: Array, classes: Array) -> float:
    return float(np.mean(list(average_precisions(truth, scores, classes).values())))


def eleven_point_map(truth: Labels, scores: Array, classes: Array) -> float:
    return float(np.mean(list(average_precisions(truth, scores, classes, True).values())))


def area_under_roc(truth: Labels, scores: Array, classes: Array) -> float:
    """The mean over the classes in `truth`, each against the rest. A tie counts half."""
    present, S = _by_true_class(truth, scores, classes)
    if len(present) < 2:
        return math.nan
    areas = []
    for label, row in zip(present, S, strict=True):
        own, others = row[truth == label], np.sort(row[truth != label])
        below, not_above = (np.searchsorted(others, own, side) for side in ("left", "right"))
        areas.append(np.mean(below + not_above) / (2 * len(others)))
    return float(np.mean(areas))


def log_loss(truth: Labels, P: Array, classes: Array) -> float:
    """In nats. A class without a column has the least probability, and so costs about 36."""
    of_true_class = np.sum(P, axis=1, where=truth[:, None] == classes)
    return float(-np.log(np.maximum(of_true_class, LEAST_PROBABILITY)).mean())


def calibration_error(truth: Labels, P: Array, classes: Array) -> float:
    """The mean gap between confidence and accuracy, in bins of confidence (Guo et al. 2017)."""
    confidence = P.max(axis=1)
    is_top = confidence[:, None] == P
    right = np.sum(is_top & (truth[:, None] == classes), axis=1) / is_top.sum(axis=1)
    # Rounding keeps a confidence such as 1/3 in one bin on every machine.
    bins = np.ceil(np.round(confidence * CONFIDENCE_BINS, 9)).astype(int)
    return float(np.abs(np.bincount(bins, right - confidence)).sum() / len(truth))


def _by_true_class(truth: Labels, scores: Array, classes: Array) -> tuple[Labels, Array]:
    """The classes in `truth`, and a row of all points' scores for each."""
    present = np.unique(truth)
    S = np.zeros((len(present), len(truth)))  # a class without labels ranks all points alike
    known = np.isin(present, classes)
    S[known] = scores.T[np.searchsorted(classes, present[known])]
    return present, S


_FUNCTIONS = {
    "accuracy": accuracy,
    "balanced_accuracy": balanced_accuracy,
    "macro_f1": macro_f1,
    "map": mean_average_precision,
    "map11": eleven_point_map,
    "auc": area_under_roc,
    "log_loss": log_loss,
    "calibration_error": calibration_error,
}
METRICS = {name: Metric(function, BUILT_IN[name]) for name, function in _FUNCTIONS.items()}

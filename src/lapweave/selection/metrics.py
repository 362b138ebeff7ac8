"""How well scores agree with true labels.

To add a metric, write a function `(truth, scores, classes) -> float` and list it in `METRICS`,
under the name that a config will use. `truth` has m labels, `scores` is m by c, and `classes` has
the label of each column. Values lie in [0, 1], higher is better, and reports show percentages.

Use `decide` and not argmax, since an unreached point has no class. `truth` may have classes that
have no column.
"""

from collections.abc import Callable

import numpy as np

from lapweave.core.fit import decide
from lapweave.numerics.arrays import Array, Labels

Metric = Callable[[Labels, Array, Array], float]  # truth, scores, the columns' classes


def accuracy(truth: Labels, scores: Array, classes: Array) -> float:
    """An unreached point counts as wrong."""
    return float(np.mean(decide(scores, classes) == truth))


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
    present = np.unique(truth)
    S = np.zeros((len(present), len(truth)))  # a class without labels ranks all points alike
    known = np.isin(present, classes)
    S[known] = scores.T[np.searchsorted(classes, present[known])]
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


METRICS: dict[str, Metric] = {
    "accuracy": accuracy,
    "macro_f1": macro_f1,
    "map": mean_average_precision,
    "map11": eleven_point_map,
}
# How reports print them, where that differs from the name.
METRIC_NAMES = {name: name for name in METRICS} | {
    "macro_f1": "macro-F1",
    "map": "mAP",
    "map11": "11-point mAP",
}

"""A curve's metrics, and the probabilities that some of them need."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from lapweave._utils.clock import work_seconds
from lapweave._utils.errors import InputError, cause_of, is_repeatable
from lapweave.core.constraints import Pairs
from lapweave.core.method import Method
from lapweave.core.options import Options
from lapweave.core.points import Points
from lapweave.numerics.arrays import Array, Labels
from lapweave.selection.calibration import normalized, temperature_scaled
from lapweave.selection.cross_validation import validation_scores
from lapweave.selection.metric_plugins import find_metric
from lapweave.selection.metrics import average_precisions
from lapweave.selection.tuning import can_validate

# From scores to probabilities, or None, and the words for the column `probabilities`.
Calibration = Callable[[Array], tuple[Array | None, str]]


class Metrics:
    def __init__(
        self, names: Sequence[str], options: Mapping[str, Options], class_names: Sequence[str]
    ) -> None:
        self._by_name = {
            name: find_metric(name, options.get(name, {}), class_names)
            for name in names
            if name != "ap"
        }
        self._class_names = class_names
        self._has_ap = "ap" in names
        self.first = self._by_name[names[0]]

    def measure(
        self, truth: Labels, scores: Array, classes: Array, calibration: Calibration
    ) -> dict[str, float | str]:
        """A cell's columns for the metrics. This does not count toward the method's time."""
        row: dict[str, float | str] = {}
        work_seconds.pause()
        try:
            P = None
            if any(metric.description.takes_probabilities for metric in self._by_name.values()):
                P, row["probabilities"] = calibration(scores)
            for name, metric in self._by_name.items():
                values = P if metric.description.takes_probabilities else scores
                row[name] = np.nan if values is None else metric.function(truth, values, classes)
        finally:
            work_seconds.resume()
        if self._has_ap:
            by_class = average_precisions(truth, scores, classes).items()
            row |= {f"ap:{self._class_names[label]}": ap for label, ap in by_class}
        return row


def probabilities(
    method: Method, points: Points, y: Labels, options: Options, pairs: Pairs | None, scores: Array
) -> tuple[Array | None, str]:
    """The method's own, or else its scores calibrated on the labels `y` that it was given."""
    if scores.shape[1] == 1:
        return np.ones_like(scores), "own"
    if method.gives_probabilities(options):
        return normalized(scores), "own"
    if not can_validate(y):
        return None, "none: no class has two labels"
    try:
        (held_out,) = validation_scores(method, points, y, [options], pairs)
        if not np.isfinite(held_out).all():
            raise InputError("its scores are not finite")
    except (ValueError, ArithmeticError) as error:
        if not is_repeatable(error):
            raise
        return None, f"none: cross-validation failed: {cause_of(error)}"
    truth = np.unique(y[y >= 0], return_inverse=True)[1]
    rows = np.bincount(truth)[truth] > 1  # a class's only label cannot be held out
    return temperature_scaled(scores, held_out[rows], truth[rows]), "calibrated"

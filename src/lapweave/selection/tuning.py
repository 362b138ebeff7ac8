"""Choosing options on the labeled points alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from lapweave._utils.errors import FATAL, is_repeatable
from lapweave.core.constraints import Pairs
from lapweave.core.method import Method
from lapweave.core.options import Options
from lapweave.core.points import Points
from lapweave.numerics.arrays import Array, Labels
from lapweave.selection.calibration import normalized, temperature_scaled
from lapweave.selection.cross_validation import validation_scores
from lapweave.selection.metrics import Metric, mean_average_precision

Grid = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Choice:
    options: Options
    quality: float = np.nan  # the metric on the points that chose it, and so optimistic
    merit: float = -np.inf  # the same, but larger for the better, whatever the metric
    tie_break: float = -1  # mean average precision, since accuracy on a few labels often ties
    failure: BaseException | None = None


def settings_of(grid: Grid) -> list[Options]:
    """Every combination, from the grid's middle outward, so that ties go to the least extreme."""
    sizes = [len(values) for values in grid.values()]
    middle = (np.array(sizes) - 1) / 2
    positions = sorted(product(*map(range, sizes)), key=lambda at: np.sum((at - middle) ** 2))
    return [{name: grid[name][i] for name, i in zip(grid, at, strict=True)} for at in positions]


def tune(
    method: Method,
    points: Points,
    Y: Labels,
    options: Options,
    grid: Grid,
    metric: Metric,
    pairs: Sequence[Pairs | None] = (),
    by_axis: bool = False,
) -> list[Choice]:
    """Choose the best options on the grid for each row of labels in Y.

    With `by_axis` it is a coordinate search: first the learner's options together, then each other
    option alone, and then the learner's again.
    """
    own = {name: values for name, values in grid.items() if name in method.learner.options}
    others = {name: values for name, values in grid.items() if name not in own}
    pairs = pairs or [None] * len(Y)

    def search(starts: list[Choice], outer: Grid, inner: Grid) -> list[Choice]:
        found: list[list[Choice]] = [[] for _ in Y]
        for matrix_options in settings_of(outer):  # outermost, so that the splits share each matrix
            for choices, start, y, given in zip(found, starts, Y, pairs, strict=True):
                fixed = start.options | matrix_options
                settings = [fixed | setting for setting in settings_of(inner)]
                if start.failure and not is_repeatable(start.failure):
                    choices.append(start)
                    continue
                if not can_validate(y):
                    choices.append(Choice(settings[0]))
                    continue
                try:
                    scores = list(validation_scores(method, points, y, settings, given))
                    choices.append(_best(method, settings, scores, y, metric))
                except FATAL:
                    raise
                except (Exception, SystemExit) as error:
                    choices.append(Choice(start.options, failure=error))
        return [max(choices, key=_merit) for choices in found]

    if not by_axis:
        return search([Choice(options)] * len(Y), others, own)
    choices = search([Choice(settings_of(others)[0] | options)] * len(Y), {}, own)
    for name, values in others.items():
        choices = search(choices, {name: values}, {})
    return search(choices, {}, own) if own and others else choices


def can_validate(y: Labels) -> bool:
    """Whether some class has two labels. A class's only label cannot be held out."""
    return bool(np.bincount(y[y >= 0]).max(initial=0) > 1)


def _merit(choice: Choice) -> tuple[bool, float, float]:
    """A failed setting ranks last, but a transient failure ranks first, so that it is reported."""
    is_transient = choice.failure is not None and not is_repeatable(choice.failure)
    return is_transient, choice.merit, choice.tie_break


def _best(
    method: Method, settings: list[Options], scores: list[Array], y: Labels, metric: Metric
) -> Choice:
    classes, columns = np.unique(y[y >= 0], return_inverse=True)
    rows = np.bincount(columns)[columns] > 1
    truth = classes[columns[rows]]

    def quality(setting: Options, S: Array) -> float:
        if metric.description.takes_probabilities:
            is_own = method.gives_probabilities(setting)
            S = normalized(S) if is_own else temperature_scaled(S, S, columns[rows])
        return round(metric.function(truth, S, classes), 12)

    finite = [(s, S[rows]) for s, S in zip(settings, scores, strict=True) if np.isfinite(S).all()]
    if not finite:
        raise ArithmeticError("no setting on the grid gave finite scores")
    qualities = [quality(*each) for each in finite]
    top = max(map(metric.merit, qualities))
    tied = (
        Choice(setting, value, top, round(mean_average_precision(truth, S, classes), 12))
        for (setting, S), value in zip(finite, qualities, strict=True)
        if metric.merit(value) == top
    )
    return max(tied, key=lambda choice: choice.tie_break)

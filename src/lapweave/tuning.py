"""Choosing options on the labeled points alone."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from lapweave.arrays import UNLABELED, Array, Labels
from lapweave.folds import stratified_folds
from lapweave.graph import Points
from lapweave.method import Method, only
from lapweave.metrics import Metric, mean_average_precision
from lapweave.options import Options
from lapweave.pairs import Pairs, Supervision

Grid = Mapping[str, Sequence[Any]]
# What a setting can fail with, on its own account. It then loses to every setting that works.
FAILURES = (ValueError, ArithmeticError)


@dataclass(frozen=True)
class Choice:
    options: Options
    quality: float  # on the points that it was chosen on, so optimistic


def settings_of(grid: Grid) -> list[Options]:
    """Every combination, from the grid's middle outward: the first of equals is the mildest."""
    spots = product(*(range(len(values)) for values in grid.values()))
    middle = [(len(values) - 1) / 2 for values in grid.values()]
    ordered = sorted(
        spots, key=lambda spot: sum((i - m) ** 2 for i, m in zip(spot, middle, strict=True))
    )
    return [{name: grid[name][i] for name, i in zip(grid, spot, strict=True)} for spot in ordered]


def tune(
    method: Method,
    points: Points,
    y: Labels,
    options: Options,
    grid: Grid,
    metric: Metric,
    pairs: Pairs | None = None,
    by_axis: bool = False,
) -> Choice:
    """Search the grid; `by_axis`, the learner's options together and then each other one alone."""
    own = {name: values for name, values in grid.items() if name in method.learner.options}
    others = {name: values for name, values in grid.items() if name not in own}
    judge = _judge(y, metric)

    def best(start: Options, outer: Grid, inner: Grid) -> Choice:
        choices, failure = [], None
        for matrix_options in settings_of(outer):
            settings = [start | matrix_options | setting for setting in settings_of(inner)]
            try:
                scores = list(validation_scores(method, points, y, settings, pairs))
            except FAILURES as error:
                failure = error
                continue
            choices += judge(settings, scores)
        if not choices:
            raise failure or ArithmeticError("no setting on the grid gave finite scores")
        _, choice = max(choices, key=lambda pair: pair[0])
        return choice

    if not by_axis:
        return best(options, others, own)
    choice = best(settings_of(others)[0] | options, {}, own)
    for name, values in others.items():
        choice = best(choice.options, {name: values}, {})
    return best(choice.options, {}, own) if own and others else choice


def _judge(
    y: Labels, metric: Metric
) -> Callable[[list[Options], list[Array]], list[tuple[tuple[float, float], Choice]]]:
    classes, truth = np.unique(y[y >= 0], return_inverse=True)
    columns = np.arange(len(classes))

    def judge(
        settings: list[Options], scores: list[Array]
    ) -> list[tuple[tuple[float, float], Choice]]:
        qualities = [
            round(metric(truth, S, columns), 12) if np.isfinite(S).all() else -1 for S in scores
        ]
        top = max(*qualities, 0)
        # Accuracy on a few labels ties often; the ranking of the scores then tells more.
        return [
            (
                (quality, round(mean_average_precision(truth, S, columns), 12)),
                Choice(setting, quality),
            )
            for setting, S, quality in zip(settings, scores, qualities, strict=True)
            if quality == top
        ]

    return judge


def validation_scores(
    method: Method, points: Points, y: Labels, settings: list[Options], pairs: Pairs | None = None
) -> Iterable[Array]:
    """Out-of-sample scores on the labeled points, for settings that share one matrix."""
    y = np.where(y >= 0, np.searchsorted(np.unique(y[y >= 0]), y), UNLABELED)
    graph = method.modified(
        method.graph(points, settings[0]), settings[0], Supervision(pairs, None)
    )
    if method.learner.validate:
        own = [only(setting, method.learner.options) for setting in settings]
        if (scores := method.learner.validate(graph, y, own)) is not None:
            return scores
    rows = np.flatnonzero(y >= 0)
    folds = stratified_folds(y[rows])
    Y = np.tile(y, (len(folds), 1))
    for labels, held in zip(Y, folds, strict=True):
        labels[rows[held]] = UNLABELED

    def cross_validated() -> Iterator[Array]:
        failures = []
        for setting in settings:
            scores = np.full((len(rows), y.max() + 1), np.nan)
            try:
                for fit, held in zip(method.learn(graph, Y, setting), folds, strict=True):
                    scores[held] = min(fit.scores.min(), 0)  # for a class that the fold lacks
                    scores[np.ix_(held, fit.classes)] = fit.scores[rows[held]]
            except FAILURES as error:
                failures.append(error)
            yield scores
        if len(failures) == len(settings):
            raise failures[0]

    return cross_validated()

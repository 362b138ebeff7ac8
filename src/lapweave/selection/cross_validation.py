"""Out-of-sample scores on the labeled points: in closed form, or by cross-validation."""

from collections.abc import Iterator

import numpy as np

from lapweave._utils.errors import is_repeatable
from lapweave.core.constraints import Pairs, Supervision
from lapweave.core.method import Method, only
from lapweave.core.options import Options
from lapweave.core.points import Points
from lapweave.numerics.arrays import UNLABELED, Array, Labels, read_only
from lapweave.selection.folds import stratified_folds, without_each_fold


def validation_scores(
    method: Method, points: Points, y: Labels, settings: list[Options], pairs: Pairs | None = None
) -> Iterator[Array]:
    """Yield labeled points by classes for each of the settings, which share one matrix."""
    classes = np.unique(y[y >= 0])
    graph = method.graph(points, settings[0])
    graph = method.modified(graph, settings[0], Supervision(pairs, None))
    if method.learner.validate:
        own = [only(setting, method.learner.options) for setting in settings]
        renumbered = np.where(y >= 0, np.searchsorted(classes, y), UNLABELED)
        if (scores := method.learner.validate(graph, read_only(renumbered), own)) is not None:
            yield from scores
            return
    rows = np.flatnonzero(y >= 0)
    folds = stratified_folds(y[rows], ranks=points.ranks[rows])
    Y = without_each_fold(y, [rows[fold] for fold in folds])
    failures = []
    for setting in settings:
        scores = np.full((len(rows), len(classes)), np.nan)
        try:
            for fit, held in zip(method.learn(graph, Y, setting), folds, strict=True):
                scores[held] = min(fit.scores.min(), 0)  # for a class that the fold lacks
                scores[np.ix_(held, np.searchsorted(classes, fit.classes))] = fit.scores[rows[held]]
        except (ValueError, ArithmeticError) as error:
            if not is_repeatable(error):
                raise
            failures.append(error)  # its scores stay NaN, and lose to every setting that works
        yield scores
    if len(failures) == len(settings):
        raise failures[0]

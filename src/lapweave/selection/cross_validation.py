"""Out-of-sample scores on the labeled points: in closed form, or by cross-validation."""

from collections.abc import Iterable, Iterator

import numpy as np

from lapweave._utils.errors import is_repeatable
from lapweave.core.constraints import Pairs, Supervision
from lapweave.core.graph import Points
from lapweave.core.method import Method, only
from lapweave.core.options import Options
from lapweave.numerics.arrays import UNLABELED, Array, Labels, read_only
from lapweave.selection.folds import stratified_folds


def validation_scores(
    method: Method, points: Points, y: Labels, settings: list[Options], pairs: Pairs | None = None
) -> Iterable[Array]:
    """For each of the settings, which share one matrix, a row per labeled point."""
    y = np.where(y >= 0, np.searchsorted(np.unique(y[y >= 0]), y), UNLABELED)
    graph = method.modified(
        method.graph(points, settings[0]), settings[0], Supervision(pairs, None)
    )
    if method.learner.validate:
        own = [only(setting, method.learner.options) for setting in settings]
        if (scores := method.learner.validate(graph, read_only(y), own)) is not None:
            return scores
    rows = np.flatnonzero(y >= 0)
    folds = stratified_folds(y[rows], ranks=points.ranks[rows])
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
            except (ValueError, ArithmeticError) as error:
                if not is_repeatable(error):
                    raise
                failures.append(error)  # it loses to every setting that works
            yield scores
        if len(failures) == len(settings):
            raise failures[0]

    return cross_validated()

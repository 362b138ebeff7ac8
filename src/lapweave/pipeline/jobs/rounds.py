"""One round of active learning: ask for some labels, and fit the method to all that are known."""

from dataclasses import dataclass, replace

import numpy as np

from lapweave._utils.clock import work_seconds
from lapweave.core.fit import Fit
from lapweave.core.query import ask
from lapweave.data.draws import QUESTIONS, draw_pool
from lapweave.numerics.arrays import Array
from lapweave.pipeline.jobs.cells import Labeling, Outcome
from lapweave.pipeline.jobs.evaluation import Evaluation
from lapweave.pipeline.recipes import Condition, Questions


@dataclass
class Rounds:
    """A round depends only on the rows asked before it, which each outcome lists as `asked`."""

    evaluation: Evaluation
    questions: Questions

    def __post_init__(self) -> None:
        self._inside = self.evaluation.training.inside
        self._rows = np.flatnonzero(self._inside)  # each of the graph's points in the dataset

    def play(self, condition: Condition, repeat: int, last: Outcome | None) -> Outcome:
        """The outcome of the round `condition.value`, which follows the round of `last`."""
        started = work_seconds()
        asked = last.row["asked"] if last else []
        cell, pool = self._labeling(condition, repeat, asked)
        try:
            if number := int(condition.value):
                fit = self._fit_of(last, condition, cell) if last else None
                asked = [*asked, self._rows[self._ask(cell, pool, fit, number)].tolist()]
                cell, _ = self._labeling(condition, repeat, asked)
        except (Exception, SystemExit) as error:
            outcome = self.evaluation.failed(condition.options, error)
        else:
            (outcome,) = self.evaluation.evaluate([cell], condition.options)
        return self._described(outcome, condition, cell, asked, work_seconds() - started)

    def unplayed(
        self, condition: Condition, repeat: int, last: Outcome | None, cause: Outcome
    ) -> Outcome:
        """A round that has no result, for the reason that `cause` gives."""
        asked = last.row["asked"] if last else []
        cell, _ = self._labeling(condition, repeat, asked)
        return self._described(replace(cause, row=dict(cause.row)), condition, cell, asked, 0)

    def _labeling(
        self, condition: Condition, repeat: int, asked: list[list[int]]
    ) -> tuple[Labeling, Array]:
        """The starting labels and the answers so far, and the mask of the repeat's pool."""
        evaluation = self.evaluation
        start = evaluation.labeling(condition, repeat)
        answers = evaluation.annotator.answers(repeat, condition.label_noise)
        y = np.where(np.isin(self._rows, [row for rows in asked for row in rows]), answers, start.y)
        askable = answers >= 0
        if (outside_test_set := askable & ~start.scorable).any():
            askable = outside_test_set
        pool = draw_pool(askable, self.questions.pool, evaluation.recipe.seed, repeat)
        # Scoring outside the pool gives all acquisitions the same rows. Otherwise one could gain
        # just by asking about the hard rows, which would take them out of the score.
        scorable = start.scorable & ~pool
        return Labeling(repeat, y, y, scorable if scorable.any() else start.scorable), pool

    def _fit_of(self, last: Outcome, condition: Condition, cell: Labeling) -> Fit:
        """The last round's scores on the graph's points. A copied round is fitted again."""
        if last.scores is None:
            (last,) = self.evaluation.evaluate([cell], condition.options)
        if last.scores is None:
            raise RuntimeError(f"on a second fit, the last round {last.row['status']}")
        classes = np.unique(cell.y[cell.y >= 0])
        return Fit(last.scores[np.ix_(self._rows, classes)], classes=classes)

    def _ask(self, cell: Labeling, pool: Array, fit: Fit | None, number: int) -> Array:
        evaluation, batch = self.evaluation, self.questions.batch
        n = len(evaluation.dataset.classes) if batch == "classes" else batch
        if self._inside.all() and (pool & cell.scorable).any():  # one row must be left to score
            n = min(n, np.sum(cell.scorable & (cell.y < 0)) - 1)
        return ask(
            self.questions.acquisition,
            evaluation.training.points,
            cell.y,
            fit,
            n,
            allowed=pool,
            seed=[evaluation.recipe.seed, cell.repeat, QUESTIONS, number],
            options=self.questions.options,
        )

    def _described(
        self,
        outcome: Outcome,
        condition: Condition,
        cell: Labeling,
        asked: list[list[int]],
        seconds: float,
    ) -> Outcome:
        outcome.row |= {"asked": asked, "classes_found": len(np.unique(cell.y[cell.y >= 0]))}
        return self.evaluation.describe(outcome, condition, cell, seconds)

"""Running one curve. The true labels stay here: methods get only what a split shows."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

import numpy as np

from lapweave._utils.clock import work_seconds
from lapweave._utils.errors import InputError
from lapweave.config.formatting import as_text
from lapweave.core.constraints import Pairs, draw_pairs
from lapweave.core.fit import Fit, decide
from lapweave.core.method import Method
from lapweave.core.options import Options
from lapweave.core.points import Points
from lapweave.data.dataset import Dataset, pairs_among
from lapweave.data.splits import Amount, Splits
from lapweave.numerics.arrays import UNLABELED, Array, Labels
from lapweave.pipeline.jobs.training_sets import TrainingSet
from lapweave.pipeline.recipes import Condition, CurveRecipe, Tuning
from lapweave.selection.metrics import METRICS, average_precisions
from lapweave.selection.tuning import Choice, can_validate, settings_of, tune

Row = dict[str, Any]
CELL_COLUMNS = (
    "dataset method sweep value labeled repeat n_labeled options unreached status marks "
    "tuned validation seconds"
)


@dataclass
class Outcome:
    row: Row
    predicted: Labels  # for every point of the dataset
    scored: Array


@dataclass
class Evaluation:
    recipe: CurveRecipe
    dataset: Dataset
    splits: Splits
    training: TrainingSet
    failed: Callable[[BaseException], str]  # logs a failure, and gives its cause
    _pairs: dict[tuple[int, float | None], Pairs | None] = field(default_factory=dict)
    _choices: dict[str, list[Choice]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        truth = self.dataset.y[self.training.inside]
        sizes = np.bincount(truth[truth >= 0], minlength=len(self.dataset.classes))
        self.method = replace(Method.named(self.recipe.method), true_class_sizes=tuple(sizes))
        self.grid = self.recipe.tuning.grid if self.recipe.tuning else {}
        self.metric = self.recipe.metrics[0]
        self._label_type = np.min_scalar_type(-len(self.dataset.classes))

    def run(self, condition: Condition) -> list[Outcome]:
        """One outcome for each of the training set's repeats."""
        amount, options, tuning = condition.labeled, condition.options, self.recipe.tuning
        started = work_seconds()
        if tuning is None:
            outcomes = self._fit(self.training.repeats, amount, options)
        elif tuning.select == "oracle":
            outcomes = self._oracle_tuned(amount, options)
        else:
            outcomes = self._tuned(amount, options, tuning)
        shared = {
            "value": condition.value,
            "labeled": as_text(amount),
            "seconds": (work_seconds() - started) / len(outcomes),
            "marks": ", ".join(self._marks(options)),
        }
        for outcome in outcomes:
            outcome.row |= shared
        return outcomes

    def _marks(self, options: Options) -> Iterator[str]:
        """The ways in which hidden labels reached the method."""
        if self.recipe.tuning and self.recipe.tuning.select == "oracle":
            yield "oracle"
        yield from self._points(options).marks
        if options.get("side"):
            yield "drawn pairs"
        if self.method.sees_true_sizes(options | self.grid):
            yield "true class sizes"

    def _points(self, options: Options) -> Points:
        return self.training.points_for([options, self.grid])

    def _oracle_tuned(self, amount: Amount, options: Options) -> list[Outcome]:
        best: list[Outcome] = []
        for setting in settings_of(self.grid):
            outcomes = self._fit(self.training.repeats, amount, options | setting)
            pairs = zip(best or outcomes, outcomes, strict=True)
            best = [
                max(pair, key=lambda outcome: outcome.row.get(self.metric, -1)) for pair in pairs
            ]
        return best

    def _tuned(self, amount: Amount, options: Options, tuning: Tuning) -> list[Outcome]:
        outcomes = []
        alike = defaultdict[str, dict[int, Choice]](dict)  # repeats that chose the same options
        tuned_at = tuning.labeled or amount
        chosen = self._choose(tuned_at, options, tuning.search == "axes")
        for repeat, choice in zip(self.training.repeats, chosen, strict=True):
            if choice.failure:
                outcomes.append(self._failed(repeat, amount, options, choice.failure))
            else:
                alike[as_text(choice.options)][repeat] = choice
        for choices in alike.values():
            for outcome in self._fit(list(choices), amount, next(iter(choices.values())).options):
                repeat = outcome.row["repeat"]
                y = self.splits.labels(repeat, tuned_at)
                if self._drew_one_class(y):
                    outcome.row |= {"tuned": "", "untuned": "the labels are all of one class"}
                elif can_validate(y):
                    outcome.row["validation"] = choices[repeat].quality
                else:
                    outcome.row |= {"tuned": "", "untuned": "no class has two labels"}
                outcomes.append(outcome)
        return sorted(outcomes, key=lambda outcome: outcome.row["repeat"])

    def _choose(self, amount: Amount, options: Options, by_axis: bool) -> list[Choice]:
        repeats = self.training.repeats
        if (key := as_text([amount, options])) not in self._choices:
            Y = np.array([self.splits.labels(repeat, amount) for repeat in repeats])
            Y[[self._drew_one_class(y) for y in Y]] = UNLABELED  # they cannot tell settings apart
            self._choices[key] = tune(
                self.method,
                self._points(options),
                Y,
                options,
                self.grid,
                METRICS[self.metric],
                [self._pairs_of(repeat, options) for repeat in repeats],
                by_axis,
            )
        return self._choices[key]

    def _fit(self, repeats: list[int], amount: Amount, options: Options) -> list[Outcome]:
        Y = np.array([self.splits.labels(repeat, amount) for repeat in repeats])
        pairs = [self._pairs_of(repeat, options) for repeat in repeats]
        outcomes: list[Outcome] = []
        while (done := len(outcomes)) < len(repeats):  # after a failure, go on with the next split
            try:
                fits = self._fits(Y[done:], options, pairs[done:])
                for repeat, y, fit in zip(repeats[done:], Y[done:], fits, strict=True):
                    outcome = self._score(fit, y)
                    outcome.row |= self._described(repeat, y, options) | {"status": "ok"}
                    outcomes.append(outcome)
            except (Exception, SystemExit) as error:
                outcomes.append(self._failed(repeats[len(outcomes)], amount, options, error))
        return outcomes

    def _fits(self, Y: Labels, options: Options, pairs: list[Pairs | None]) -> Iterator[Fit]:
        """Many methods refuse a single class, so for such a draw none is asked."""
        for one_class, run in groupby(range(len(Y)), lambda i: self._drew_one_class(Y[i])):
            splits = list(run)
            if one_class:
                yield from map(_constant_fit, Y[splits])
            else:
                own = [pairs[split] for split in splits]
                yield from self.method.fit(self._points(options), Y[splits], options, own)

    def _drew_one_class(self, y: Labels) -> bool:
        return self.splits.unstratified and len(np.unique(y[y >= 0])) == 1

    def _score(self, fit: Fit, y: Labels) -> Outcome:
        inside, truth = self.training.inside, self.dataset.y
        scores, scored = fit.scores, (y < 0) & self.splits.may_be_scored[inside]
        if not inside.all():
            if fit.extend is None or self.training.held_out is None:
                raise InputError("held-out points need features, and the data is only a graph")
            scores, scored = np.empty((len(truth), len(fit.classes))), ~inside & (truth >= 0)
            scores[inside], scores[~inside] = fit.scores, fit.extend(self.training.held_out)
        predicted = decide(scores, fit.classes)
        judged = truth[scored], scores[scored], fit.classes
        unreached = int(np.sum(predicted[scored] == UNLABELED))
        # Built-in learners give zeros only where no label has a path. In others they are underflow.
        if unreached == scored.sum() and not self.method.learner.is_built_in:
            raise InputError("it gave no scores to any scored point; its kernel may be too narrow")
        # A method's notes are renamed if they would overwrite a metric or another fixed column.
        taken = {*CELL_COLUMNS.split(), *METRICS}
        row = {
            f"note:{k}" if k in taken or k.startswith("ap:") else k: v for k, v in fit.notes.items()
        }
        row["unreached"] = unreached
        for name in self.recipe.metrics:
            if name == "ap":
                row |= {
                    f"ap:{self.dataset.classes[c]}": ap
                    for c, ap in average_precisions(*judged).items()
                }
            else:
                row[name] = METRICS[name](*judged)
        return Outcome(row, predicted.astype(self._label_type), scored)

    def _failed(
        self, repeat: int, amount: Amount, options: Options, error: BaseException
    ) -> Outcome:
        nothing = np.full(len(self.dataset.y), UNLABELED, self._label_type)
        row = self._described(repeat, self.splits.labels(repeat, amount), options)
        return Outcome(row | {"status": f"failed: {self.failed(error)}"}, nothing, nothing >= 0)

    def _described(self, repeat: int, y: Labels, options: Options) -> Row:
        tuned = " ".join(self.grid)
        return {
            "repeat": repeat,
            "n_labeled": int(np.sum(y >= 0)),
            "options": options,
            "tuned": tuned,
        }

    def _pairs_of(self, repeat: int, options: Options) -> Pairs | None:
        if "side" not in self.method.options:
            return None
        if (key := (repeat, options.get("side"))) not in self._pairs:
            inside, pairs = self.training.inside, None
            if key[1] is not None:
                rng = np.random.default_rng([self.recipe.seed, repeat, 1])
                pairs = draw_pairs(self.dataset.y[inside], key[1], rng)
            elif self.dataset.pairs is not None:
                given = pairs_among(self.dataset.pairs, np.flatnonzero(inside))
                pairs = Pairs(given[given[:, 2] == 1, :2], given[given[:, 2] == 0, :2])
            self._pairs[key] = pairs
        return self._pairs[key]


def _constant_fit(y: Labels) -> Fit:
    """Every point gets the one class that the labels show."""
    return Fit(
        np.ones((len(y), 1)),
        lambda new: np.ones((new.shape[0], 1)),
        {"one_class": True},
        np.array([y.max()]),
    )

"""Tuning and fitting one method in the cells of a curve. It gets only the labels of each cell."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby

import numpy as np

from lapweave._utils.clock import work_seconds
from lapweave._utils.errors import status_of
from lapweave.config.formatting import LABEL_NOISE, as_text
from lapweave.core.constraints import Pairs
from lapweave.core.fit import Fit
from lapweave.core.method import Method
from lapweave.core.options import Options
from lapweave.core.points import Points
from lapweave.data.dataset import Dataset
from lapweave.data.draws import method_seed
from lapweave.data.splits import Splits
from lapweave.numerics.arrays import UNLABELED, Labels
from lapweave.pipeline.jobs.annotator import Annotator
from lapweave.pipeline.jobs.cells import Labeling, Outcome
from lapweave.pipeline.jobs.measuring import probabilities
from lapweave.pipeline.jobs.scoring import Scoring
from lapweave.pipeline.jobs.training_sets import TrainingSet
from lapweave.pipeline.recipes import Condition, CurveRecipe, Tuning
from lapweave.selection.tuning import Choice, can_validate, settings_of, tune


@dataclass
class Evaluation:
    recipe: CurveRecipe
    dataset: Dataset
    splits: Splits
    training: TrainingSet
    log_failure: Callable[[BaseException], str]  # which gives its cause
    _choices: dict[str, list[Choice]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        truth = self.dataset.y[self.training.inside]
        sizes = np.bincount(truth[truth >= 0], minlength=len(self.dataset.classes))
        self.method = replace(Method.named(self.recipe.method), true_class_sizes=tuple(sizes))
        self.grid = self.recipe.tuning.grid if self.recipe.tuning else {}
        self.metric = self.recipe.metrics[0]
        self.annotator = Annotator(
            self.dataset, self.splits, self.training.inside, self.recipe.seed
        )
        self.scoring = Scoring(self.recipe, self.dataset, self.training, self.method)

    def run(self, condition: Condition, repeats: list[int] | None = None) -> list[Outcome]:
        """An outcome for each repeat; by default, for all of the training set's."""
        started = work_seconds()
        cells = [self.labeling(condition, repeat) for repeat in repeats or self.training.repeats]
        outcomes = self.evaluate(cells, condition.options)
        seconds = (work_seconds() - started) / len(cells)
        for outcome, cell in zip(outcomes, cells, strict=True):
            self.describe(outcome, condition, cell, seconds)
        return outcomes

    def labeling(self, condition: Condition, repeat: int) -> Labeling:
        """The labels that a repeat's split shows under this condition."""
        y = for_tuning = self.annotator.labels(repeat, condition.labeled, condition.label_noise)
        if self.recipe.tuning and (fewer := self.recipe.tuning.labeled):
            for_tuning = self.annotator.labels(repeat, fewer, condition.label_noise)
        return Labeling(repeat, y, for_tuning, self.splits.may_be_scored[self.training.inside])

    def evaluate(self, cells: list[Labeling], options: Options) -> list[Outcome]:
        """Tune, fit and score in each cell. Cells share their work, unless each has a seed."""
        if self.recipe.seeded is not None:
            if len(cells) > 1:
                return [outcome for cell in cells for outcome in self.evaluate([cell], options)]
            seed = method_seed(self.recipe.seed, cells[0].repeat)
            options = options | dict.fromkeys(self.recipe.seeded, seed)
        if self.recipe.tuning is None:
            return self._fit(cells, options)
        if self.recipe.tuning.select == "oracle":
            return self._oracle_tuned(cells, options)
        return self._tuned(cells, options, self.recipe.tuning)

    def failed(self, options: Options, error: BaseException) -> Outcome:
        outcome = self.scoring.without_fit(f"{status_of(error)}: {self.log_failure(error)}")
        outcome.row |= {"options": options, "tuned": " ".join(self.grid)}
        return outcome

    def describe(
        self, outcome: Outcome, condition: Condition, cell: Labeling, seconds: float
    ) -> Outcome:
        """Complete the outcome's row with its place on the curve, and with its cell's labels."""
        is_labeled = cell.y >= 0
        outcome.row |= {
            "value": condition.value,
            "labeled": as_text(condition.labeled),
            "repeat": cell.repeat,
            "n_labeled": int(is_labeled.sum()),
            "seconds": seconds,
            "marks": ", ".join(self._marks(condition.options)),
        }
        if condition.label_noise is not None:
            is_wrong = cell.y != self.dataset.y[self.training.inside]
            outcome.row["flipped"] = int(np.sum(is_labeled & is_wrong))
            outcome.row["options"] = outcome.row["options"] | {LABEL_NOISE: condition.label_noise}
        return outcome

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

    def _pairs(self, cells: list[Labeling], options: Options) -> list[Pairs | None]:
        if "side" not in self.method.options:
            return [None] * len(cells)
        return [self.annotator.pairs(cell.repeat, options.get("side")) for cell in cells]

    def _oracle_tuned(self, cells: list[Labeling], options: Options) -> list[Outcome]:
        best: list[Outcome] = []
        for setting in settings_of(self.grid):
            outcomes = self._fit(cells, options | setting)
            pairs = zip(best or outcomes, outcomes, strict=True)
            best = [max(pair, key=self._merit) for pair in pairs]
        return best

    def _merit(self, outcome: Outcome) -> tuple[bool, float]:
        return outcome.is_ok, self.scoring.metrics.first.merit(outcome.row.get(self.metric))

    def _tuned(self, cells: list[Labeling], options: Options, tuning: Tuning) -> list[Outcome]:
        choices = self._choose(cells, options, tuning)
        outcomes = {}
        alike = defaultdict[str, list[int]](list)  # the places of the cells that chose the same
        for place, choice in enumerate(choices):
            if choice.failure:
                outcomes[place] = self.failed(options, choice.failure)
            else:
                alike[as_text(choice.options)].append(place)
        for places in alike.values():
            fitted = self._fit([cells[place] for place in places], choices[places[0]].options)
            for place, outcome in zip(places, fitted, strict=True):
                if has_one_class(y := cells[place].y_for_tuning):
                    outcome.row |= {"tuned": "", "untuned": "the labels are all of one class"}
                elif can_validate(y):
                    outcome.row["validation"] = choices[place].quality
                else:
                    outcome.row |= {"tuned": "", "untuned": "no class has two labels"}
                outcomes[place] = outcome
        return [outcomes[place] for place in range(len(cells))]

    def _choose(self, cells: list[Labeling], options: Options, tuning: Tuning) -> list[Choice]:
        """Cached by the labels that tuning sees, which `tune_at` makes the same for all amounts."""
        Y = np.array([cell.y_for_tuning for cell in cells])
        Y[list(map(has_one_class, Y))] = UNLABELED  # they cannot tell settings apart
        shown = [(cell.repeat, np.flatnonzero(y >= 0), y) for cell, y in zip(cells, Y, strict=True)]
        key = as_text([options, [(r, rows.tolist(), y[rows].tolist()) for r, rows, y in shown]])
        if key not in self._choices:
            self._seed_global_generators(cells[0])
            self._choices[key] = tune(
                self.method,
                self._points(options),
                Y,
                options,
                self.grid,
                self.scoring.metrics.first,
                self._pairs(cells, options),
                by_axis=tuning.search == "axes",
            )
        return self._choices[key]

    def _fit(self, cells: list[Labeling], options: Options) -> list[Outcome]:
        self._seed_global_generators(cells[0])
        Y, pairs = np.array([cell.y for cell in cells]), self._pairs(cells, options)
        outcomes: list[Outcome] = []
        while (done := len(outcomes)) < len(cells):  # after a failure, go on with the next cell
            try:
                fits = self._fits(Y[done:], options, pairs[done:])
                for cell, given, fit in zip(cells[done:], pairs[done:], fits, strict=True):
                    fitted = self.method, self._points(options), cell.y, options, given
                    outcome = self.scoring.outcome(fit, cell, partial(probabilities, *fitted))
                    outcome.row |= {"options": options, "tuned": " ".join(self.grid)}
                    outcomes.append(outcome)
            except (Exception, SystemExit) as error:
                outcomes.append(self.failed(options, error))
        return outcomes

    def _fits(self, Y: Labels, options: Options, pairs: list[Pairs | None]) -> Iterator[Fit]:
        """Many methods refuse a single class, so for such labels none is asked."""
        for one_class, run in groupby(range(len(Y)), lambda i: has_one_class(Y[i])):
            splits = list(run)
            if one_class:
                yield from map(_constant_fit, Y[splits])
            else:
                own = [pairs[split] for split in splits]
                yield from self.method.fit(self._points(options), Y[splits], options, own)

    def _seed_global_generators(self, cell: Labeling) -> None:
        if self.recipe.seeded is not None:
            random.seed(seed := method_seed(self.recipe.seed, cell.repeat))
            np.random.seed(seed)


def has_one_class(y: Labels) -> bool:
    return len(np.unique(y[y >= 0])) == 1


def _constant_fit(y: Labels) -> Fit:
    """Every point gets the one class that the labels show."""
    return Fit(
        np.ones((len(y), 1)),
        lambda new: np.ones((new.shape[0], 1)),
        {"one_class": True},
        np.array([y.max()]),
    )

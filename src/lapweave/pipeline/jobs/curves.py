"""An `evaluate` job: going through the cells of a curve, and storing their outcomes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import h5py
import numpy as np

from lapweave._utils.errors import TimedOut
from lapweave._utils.progress import progress
from lapweave.config.formatting import as_text
from lapweave.pipeline.jobs.cells import Outcome, Row
from lapweave.pipeline.jobs.evaluation import Evaluation
from lapweave.pipeline.jobs.finished_cells import FinishedCells
from lapweave.pipeline.jobs.job import Job
from lapweave.pipeline.jobs.rounds import Rounds
from lapweave.pipeline.jobs.time_limit import time_limited
from lapweave.pipeline.recipes import Condition
from lapweave.pipeline.store import hdf5


def outcomes_of(job: Job, evaluation: Evaluation, finished: FinishedCells) -> Iterator[Outcome]:
    """The outcomes of the curve's cells on one training set."""
    if questions := evaluation.recipe.questions:
        return _over_rounds(job, Rounds(evaluation, questions), finished)
    return _over_conditions(job, evaluation, finished)


def _over_conditions(
    job: Job, evaluation: Evaluation, finished: FinishedCells
) -> Iterator[Outcome]:
    recipe, repeats = evaluation.recipe, evaluation.training.repeats
    limit = recipe.time_limit
    batches = [repeats] if limit is None else [[repeat] for repeat in repeats]
    # In a joint sweep, a method that lacks one of the options does the same at each of its values.
    uses = Counter(map(_work_of, recipe.conditions))
    repeated: dict[str, list[Outcome]] = {}
    with time_limited(job, evaluation.run, limit) as run:

        def computed(condition: Condition, batch: list[int]) -> list[Outcome]:
            try:
                return run(condition, batch)
            except TimedOut as error:
                outcome = evaluation.failed(condition.options, error)
                cell = evaluation.labeling(condition, *batch)
                return [evaluation.describe(outcome, condition, cell, limit or 0)]

        for condition in progress(recipe.conditions, recipe.method):
            outcomes = repeated.get(work := _work_of(condition)) or [
                outcome
                for batch in batches
                for outcome in finished.of(condition, batch) or computed(condition, batch)
            ]
            if uses[work] > 1:
                repeated[work] = outcomes
            yield from (replace(o, row=o.row | {"value": condition.value}) for o in outcomes)


def _work_of(condition: Condition) -> str:
    return as_text(condition.model_dump(exclude={"value"}))


def _over_rounds(job: Job, rounds: Rounds, finished: FinishedCells) -> Iterator[Outcome]:
    """`only` may select some rounds, and those before them are then played but not kept."""
    recipe = rounds.evaluation.recipe
    kept = {int(condition.value) for condition in recipe.conditions}
    first = recipe.conditions[0]
    with time_limited(job, rounds.play, recipe.time_limit) as play:
        for repeat in progress(rounds.evaluation.training.repeats, recipe.method):
            last: Outcome | None = None
            for number in range(0 if first.labeled else 1, max(kept) + 1):
                condition = first.model_copy(update={"value": str(number)})
                if last and not last.is_ok:  # there is no fit to ask with
                    last = rounds.unplayed(condition, repeat, last, cause=last)
                elif copied := finished.of(condition, [repeat]):
                    (last,) = copied
                else:
                    try:
                        last = play(condition, repeat, last)
                    except TimedOut as error:
                        cause = rounds.evaluation.failed(condition.options, error)
                        last = rounds.unplayed(condition, repeat, last, cause)
                        last.row["seconds"] = recipe.time_limit
                if number in kept:
                    yield last


def store_outcomes(file: h5py.File, outcomes: Iterator[Outcome], with_scores: bool) -> None:
    rows, predicted, scored = [], [], []
    for place, outcome in enumerate(outcomes):
        if with_scores and outcome.scores is not None:  # at once, since they are large
            hdf5.put(file, f"scores/{place}", outcome.scores)
        rows.append(outcome.row)
        predicted.append(outcome.predicted)
        scored.append(outcome.scored)
    hdf5.put(file, "rows", _skipping_constant_fits(rows))
    hdf5.put(file, "predicted", np.array(predicted))
    hdf5.put(file, "scored", np.array(scored))


def _skipping_constant_fits(rows: list[Row]) -> list[Row]:
    """A method is not asked about one class. If it skipped all other cells, it skips those too."""
    fitted = [row for row in rows if "one_class" not in row]
    if not fitted or not all(row["status"].startswith("skipped") for row in fitted):
        return rows
    status = {"status": fitted[0]["status"]}
    return [
        {key: row[key] for key in fitted[0] if key in row} | status if "one_class" in row else row
        for row in rows
    ]

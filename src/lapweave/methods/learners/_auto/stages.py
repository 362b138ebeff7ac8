"""The two stages of a fit. Each gives a blend, and its out-of-sample scores for the labels."""

import numpy as np

from lapweave._utils.progress import progress
from lapweave.methods.learners._auto import constants
from lapweave.methods.learners._auto.blend import Blend, blend
from lapweave.methods.learners._auto.candidates import Task, Trained
from lapweave.methods.learners._auto.portfolio import Candidate, Portfolio
from lapweave.methods.learners._auto.refinement import Refiner
from lapweave.methods.learners._auto.stability import changed_share, watched_rows
from lapweave.methods.learners._auto.stacking import stack
from lapweave.numerics.arrays import Array


def fit_portfolio(models: Portfolio, task: Task, n: int) -> tuple[Blend, Array, float]:
    """The third result is the instability, which is NaN unless all runs are applied."""
    runs = len(task.is_shown)
    # Refinement learns from the unlabeled rows, so they must be the majority.
    is_possible = task.landmarks is None and 2 * len(task.rows) < n
    if is_possible and runs * task.classes * n <= constants.REFINED_SCORES:
        return _refined(_first_answer(models.candidates, task, runs)[0], models.refiners, task)
    return *_first_answer(models.candidates, task, 1), np.nan


def _first_answer(candidates: list[Candidate], task: Task, runs: int) -> tuple[Blend, Array]:
    """Only the candidates that get some weight are applied to the unlabeled rows."""
    trained = [candidate.model.train(task) for candidate in progress(candidates, "candidates")]
    roles = [candidate.role for candidate in candidates]
    totals = {"default": 1, "supervised": constants.SUPERVISED_PRIOR * task.trust, "specialist": 0}
    prior = np.array([totals[role] / roles.count(role) for role in roles])
    weights, held_out = stack([model.held_out for model in trained], task, prior)

    def applied(candidate: Candidate, model: Trained) -> Blend:
        scores, extension = model.apply(runs)
        return Blend(scores, {candidate.name: 1.0}, {candidate.transform.then(extension): 1.0})

    weights = weights[-runs:]
    used = np.flatnonzero(weights.any(axis=0))
    return blend((weights[:, i], applied(candidates[i], trained[i])) for i in used), held_out


def _refined(first: Blend, refiners: list[Refiner], task: Task) -> tuple[Blend, Array, float]:
    members, held_out = [first.last_run], [task.held_out(first.scores)]
    watched = watched_rows(first.scores.shape[2], task.rows)
    all_runs = [first.scores[..., watched]]
    # Without a label to hold out, a refiner that is not a default can get no weight.
    refiners = [refiner for refiner in refiners if refiner.is_default or task.folds]
    for refiner in refiners:
        refined = refiner.refine(first, task)
        members.append(refined.last_run)
        held_out.append(task.held_out(refined.scores))
        all_runs.append(refined.scores[..., watched])
    prior = [constants.UNREFINED_PRIOR * task.trust, *(refiner.is_default for refiner in refiners)]
    weights, blended = stack([scores[None] for scores in held_out], task, np.array(prior, float))
    instability = changed_share(all_runs, weights)
    return blend(zip(weights[-1:].T, members, strict=True)), blended, instability

"""The stages of a fit. Each gives a blend, and its out-of-sample scores for the labels."""

from typing import NamedTuple

import numpy as np

from lapweave._utils.progress import progress
from lapweave.methods.learners._auto import constants
from lapweave.methods.learners._auto.blend import Blend, blend
from lapweave.methods.learners._auto.candidates import Task, Trained
from lapweave.methods.learners._auto.portfolio import TREES, Candidate, Portfolio
from lapweave.methods.learners._auto.refinement import Refiner
from lapweave.methods.learners._auto.second_opinion import Opinion, trees_log_odds
from lapweave.methods.learners._auto.stability import changed_share, watched_rows
from lapweave.methods.learners._auto.stacking import stack
from lapweave.numerics.arrays import Array

Models = dict[str, tuple[Candidate, Trained]]


class Answer(NamedTuple):
    blend: Blend
    held_out: Array
    instability: float = np.nan  # it is known only if all runs are applied
    second_opinion: Opinion | None = None


def fit_portfolio(portfolio: Portfolio, task: Task, n: int) -> Answer:
    candidates = progress(portfolio.candidates, "candidates")
    models = {candidate.name: (candidate, candidate.model.train(task)) for candidate in candidates}
    runs = len(task.is_shown)
    # Refinement learns from the unlabeled rows, so they must be the majority.
    is_possible = task.landmarks is None and 2 * len(task.rows) < n
    if not is_possible or runs * task.classes * n > constants.REFINED_SCORES:
        return _first_answer(models, task, 1)
    first = _first_answer(models, task, runs).blend
    answer = _refined(first, portfolio.refiners, task)
    if portfolio.table_graph is None or not task.folds:
        return answer
    trees = _applied(*models[TREES], runs).last_run
    # As far as the labels have chosen another specialist, they can tell, and need no opinion.
    undecided = sum(
        share
        for name, share in first.shares.items()
        if name == TREES or models[name][0].role != "specialist"
    )
    log_odds = undecided * trees_log_odds(trees, answer.blend, portfolio.table_graph)
    return answer._replace(second_opinion=Opinion(trees, models[TREES][1].held_out[-1], log_odds))


def _first_answer(models: Models, task: Task, runs: int) -> Answer:
    """Only the candidates that get some weight are applied to the unlabeled rows."""
    roles = [candidate.role for candidate, _ in models.values()]
    totals = {"default": 1, "supervised": constants.SUPERVISED_PRIOR * task.trust, "specialist": 0}
    prior = np.array([totals[role] / roles.count(role) for role in roles])
    weights, held_out = stack([trained.held_out for _, trained in models.values()], task, prior)
    weighted = zip(weights[-runs:].T, models.values(), strict=True)
    used = ((own, _applied(*model, runs)) for own, model in weighted if own.any())
    return Answer(blend(used), held_out)


def _applied(candidate: Candidate, trained: Trained, runs: int) -> Blend:
    scores, extension = trained.apply(runs)
    return Blend(scores, {candidate.name: 1.0}, {candidate.transform.then(extension): 1.0})


def _refined(first: Blend, refiners: list[Refiner], task: Task) -> Answer:
    members, held_out = [first.last_run], [task.held_out(first.scores)]
    watched = watched_rows(first.scores.shape[2], task.rows)
    all_runs = [first.scores[..., watched]]
    # Without a label to hold out, a refiner that has no prior weight can get none.
    refiners = [refiner for refiner in refiners if refiner.prior or task.folds]
    for refiner in refiners:
        refined = refiner.refine(first, task)
        members.append(refined.last_run)
        held_out.append(task.held_out(refined.scores))
        all_runs.append(refined.scores[..., watched])
    prior = [constants.UNREFINED_PRIOR * task.trust, *(refiner.prior for refiner in refiners)]
    weights, blended = stack([scores[None] for scores in held_out], task, np.array(prior, float))
    instability = changed_share(all_runs, weights)
    return Answer(blend(zip(weights[-1:].T, members, strict=True)), blended, instability)

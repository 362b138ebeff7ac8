"""Stacking (Wolpert 1992; Breiman 1996): weighing models by their out-of-sample scores."""

import numpy as np
from scipy import linalg, optimize

from lapweave.methods.learners._auto import constants
from lapweave.methods.learners._auto.candidates import Task
from lapweave.numerics.arrays import Array, Labels

NEWTON_STEPS = 50
TOLERANCE = 1e-4
SCORES_AT_ONCE = 2**16  # few enough to stay in the cache


def stack(models: list[Array], task: Task, prior: Array) -> tuple[Array, Array]:
    """Each model's scores are as in `Trained.held_out`. Labels in no fold do not count.

    Returns the weights, runs by models, each chosen on the labels that its run shows; and each
    label's blended scores under the weights of the run that hides it.
    """
    prior, y = prior / prior.sum(), task.labels
    overall = _weigh([scores[-1] for scores in models], y, task.tested, prior, prior)
    weights, held_out = [], np.zeros(models[0].shape[1:])
    for run, fold in enumerate(task.folds):
        own = [scores[min(run, len(scores) - 1)] for scores in models]
        shown = np.setdiff1d(task.tested, fold)
        weights.append(_shares(_weigh(own, y, shown, prior, overall), prior))
        held_out[fold] = np.tensordot(weights[-1], [scores[fold] for scores in own], 1)
    return np.array([*weights, _shares(overall, prior)]), held_out


def _shares(weights: Array, prior: Array) -> Array:
    weights = weights * (weights >= constants.LEAST_WEIGHT * weights.sum())
    return weights / weights.sum() if weights.any() else prior


def _weigh(scores: list[Array], y: Labels, rows: Array, prior: Array, weights: Array) -> Array:
    """Logistic regression on the models' scores, with non-negative weights near the prior ones.

    Newton's method starts from `weights`. Without rows, the prior stands.
    """
    slopes = constants.SPECIALIST_PENALTY * (prior == 0)

    def objective(w: Array) -> tuple[float, Array, Array]:
        loss, gradient, hessian = _log_loss(scores, y, rows, w)
        pull = constants.SHRINKAGE * (w - prior)
        loss += pull @ (w - prior) / 2 + slopes @ w
        return loss, gradient + pull + slopes, hessian + constants.SHRINKAGE * np.eye(len(w))

    loss, gradient, hessian = objective(weights)
    for _ in range(NEWTON_STEPS):
        step = _nonnegative_solve(hessian, hessian @ weights - gradient) - weights
        while np.abs(step).max() > TOLERANCE and (tried := objective(weights + step))[0] > loss:
            step /= 2
        weights = weights + step
        if np.abs(step).max() <= TOLERANCE:
            break
        loss, gradient, hessian = tried
    return weights


def _log_loss(
    scores: list[Array], y: Labels, rows: Array, weights: Array
) -> tuple[float, Array, Array]:
    """The loss on these rows, with its gradient and Hessian."""
    loss, gradient, hessian = 0.0, np.zeros(len(weights)), np.zeros((len(weights), len(weights)))
    size = max(1, SCORES_AT_ONCE // (len(scores) * scores[0].shape[1]))
    for start in range(0, len(rows), size):
        part = rows[start : start + size]
        # How far each class is ahead of the right one, by model.
        leads = np.array([own[part] for own in scores], float)
        leads -= leads[:, np.arange(len(part)), y[part], None]
        leads *= constants.LOGITS_PER_SCORE
        flat = leads.reshape(len(weights), -1)
        odds = np.exp(np.minimum(weights @ flat, 500)).reshape(len(part), -1)
        total = odds.sum(axis=1, keepdims=True)
        weighted = leads * (odds / total)
        means = weighted @ np.ones(leads.shape[2])
        loss += np.log(total).sum()
        gradient += means.sum(axis=1)
        hessian += weighted.reshape(flat.shape) @ flat.T - means @ means.T
    return loss, gradient, hessian


def _nonnegative_solve(G: Array, b: Array) -> Array:
    """Minimize ½ wᵀGw - bᵀw over w ≥ 0."""
    C = np.linalg.cholesky(G)
    target = linalg.solve_triangular(C, b, lower=True, check_finite=False)
    return optimize.nnls(C.T, target, maxiter=100 * len(b))[0]

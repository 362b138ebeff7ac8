"""Weighing the candidates by their scores on labels that they have not seen."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, optimize

from lapweave.arrays import Array, Labels, one_hot

PULL = 1.0  # toward the default weights
DOUBT = 0.7  # the loss that a candidate outside the default must save, per unit of weight
OVERSHOOT = 0.1  # what a margin beyond one costs, against the same shortfall
NEWTON_STEPS = 30
FOLDS = 10
SINGLY_UP_TO = 20


@dataclass(frozen=True, eq=False)
class Stack:
    weights: Array  # summing to one
    fold_weights: Array  # folds by candidates, each chosen without its fold
    held_out: Array  # each point's blended scores under its own fold's weights


def stack(scores: Array, y: Labels, trusted: Array, folds: list[Array]) -> Stack:
    """`scores` is candidates by labeled points by classes. Points in no fold do not count."""
    own = np.take_along_axis(scores, y[None, :, None], axis=2)
    rivals = one_hot(y, scores.shape[2]) == 0
    margins = (own - scores)[:, rivals].reshape(len(scores), len(y), -1)
    judges = np.concatenate([np.empty(0, int), *folds])
    weights = _weigh(margins[:, judges], trusted)
    fold_weights = [_weigh(margins[:, np.setdiff1d(judges, fold)], trusted) for fold in folds]
    held_out = np.zeros(scores.shape[1:])
    for fold, without in zip(folds, fold_weights, strict=True):
        held_out[fold] = np.tensordot(without, scores[:, fold], 1)
    return Stack(weights, np.reshape(fold_weights, (-1, len(scores))), held_out)


def balanced_folds(scores: Array, y: Labels) -> list[Array]:
    """Deal the points out by class and score, so that neither row order nor class names matter.

    A class's only label cannot be predicted without itself, and goes in no fold.
    """
    own, counts = scores[np.arange(len(y)), y], np.bincount(y)
    order = np.lexsort((own, (np.bincount(y, own) / counts)[y]))
    order = order[counts[y[order]] > 1]
    count = len(order) if len(order) <= SINGLY_UP_TO else FOLDS
    return [order[first::count] for first in range(count)]


def _weigh(margins: Array, trusted: Array) -> Array:
    """Non-negative weights under which each point's own class leads every other by about one.

    The loss is nearly a squared hinge, so the close calls decide. Without points, the trusted
    candidates share the weight equally.
    """
    margins, default = margins.reshape(len(trusted), -1), trusted / trusted.sum()
    penalty, reward = PULL * np.eye(len(trusted)), 2 * PULL * default - DOUBT * ~trusted
    short = default @ margins < 1
    for _ in range(NEWTON_STEPS):
        costly = margins * np.where(short, 0.5, 0.5 * OVERSHOOT)
        weights = _nonnegative_solve(costly @ margins.T + penalty, costly.sum(axis=1) + reward)
        short, before = weights @ margins < 1, short
        if np.array_equal(short, before):
            break
    return weights / weights.sum() if weights.any() else default


def _nonnegative_solve(G: Array, b: Array) -> Array:
    """Minimize ½ wᵀGw - bᵀw over w ≥ 0."""
    C = linalg.cholesky(G)
    return optimize.nnls(C, linalg.solve_triangular(C, b, trans="T"), maxiter=100 * len(b))[0]

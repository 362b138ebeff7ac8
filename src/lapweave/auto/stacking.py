"""Weighing the candidates by their scores on labels that they have not seen."""

import numpy as np
from scipy import linalg, optimize

from lapweave.arrays import Array, Labels, one_hot

PULL = 1.0  # toward the default weights
DOUBT = 0.7  # the loss that a candidate outside the default must save, per unit of weight
OVERSHOOT = 0.1  # what a margin beyond one costs, against the same shortfall
NEWTON_STEPS = 30
FOLDS = 10
SINGLY_UP_TO = 50


def stack(scores: Array, y: Labels, trusted: Array) -> Array:
    """Non-negative weights under which each point's own class leads every other by about one.

    `scores` is candidates by points by classes. The loss is nearly a squared hinge, so the close
    calls decide. Without points, the trusted candidates share the weight equally.
    """
    own = np.take_along_axis(scores, y[None, :, None], axis=2)
    margins = (own - scores)[:, one_hot(y, scores.shape[2]) == 0]
    default = trusted / trusted.sum()
    penalty, reward = PULL * np.eye(len(scores)), 2 * PULL * default - DOUBT * ~trusted
    weights, short = default, None
    for _ in range(NEWTON_STEPS):
        if np.array_equal(short, short := weights @ margins < 1):
            break
        costly = margins * np.where(short, 0.5, 0.5 * OVERSHOOT)
        weights = _nonnegative_solve(costly @ margins.T + penalty, costly.sum(axis=1) + reward)
    return weights if weights.any() else default


def _nonnegative_solve(G: Array, b: Array) -> Array:
    """Minimize ½ wᵀGw - bᵀw over w ≥ 0."""
    C = linalg.cholesky(G)
    return optimize.nnls(C, linalg.solve_triangular(C, b, trans="T"), maxiter=100 * len(b))[0]


def nested_scores(scores: Array, y: Labels, trusted: Array, weights: Array) -> Array:
    """Each point's blended scores, under weights that were chosen without it."""
    blended = np.tensordot(weights, scores, 1)
    # Dealt out by their own scores, the folds are alike and do not depend on the rows' order.
    order = np.argsort(blended[np.arange(len(y)), y])
    count = len(y) if len(y) <= SINGLY_UP_TO else FOLDS
    for fold in (order[first::count] for first in range(count)):
        without = stack(np.delete(scores, fold, axis=1), np.delete(y, fold), trusted)
        blended[fold] = np.tensordot(without * weights.sum() / without.sum(), scores[:, fold], 1)
    return blended

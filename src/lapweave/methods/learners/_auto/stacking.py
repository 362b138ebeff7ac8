"""Weighing the candidates by their scores on labels that they have not seen."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import linalg, optimize

from lapweave.numerics.arrays import Array, Labels

PULL = 1.0  # toward the default weights
DOUBT = 0.7  # the loss that a candidate outside the default must save, per unit of weight
OVERSHOOT = 0.1  # what a margin beyond one costs, against the same shortfall
NEWTON_STEPS = 30
SETTLED = 1e-6
MARGINS_AT_ONCE = 2**16  # few enough to stay in the cache
FOLDS = 10
SINGLY_UP_TO = 20


@dataclass(frozen=True, eq=False)
class Stack:
    weights: Array  # summing to one
    fold_weights: Array  # folds by candidates, each chosen without its fold
    held_out: Array  # each point's blended scores under its own fold's weights


def stack(scores: Array, y: Labels, trusted: Array, folds: list[Array]) -> Stack:
    """`scores` is candidates by labeled points by classes. Points in no fold do not count."""
    judges = np.concatenate([np.empty(0, int), *folds])
    weights = _weigh(scores, y, judges, trusted)
    fold_weights = [_weigh(scores, y, np.setdiff1d(judges, fold), trusted) for fold in folds]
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


def _weigh(scores: Array, y: Labels, judges: Array, trusted: Array) -> Array:
    """Non-negative weights under which each point's own class leads every other by about one.

    The loss is nearly a squared hinge, so the close calls decide. Without points, the trusted
    candidates share the weight equally.
    """
    weights = default = trusted / trusted.sum()
    for _ in range(NEWTON_STEPS):
        G, b = PULL * np.eye(len(trusted)), 2 * PULL * default - DOUBT * ~trusted
        for margins in _margins(scores, y, judges):
            costly = margins * np.where(weights @ margins < 1, 0.5, 0.5 * OVERSHOOT)
            G += costly @ margins.T
            b += costly.sum(axis=1)
        weights, before = _nonnegative_solve(G, b), weights
        if np.abs(weights - before).max() < SETTLED:
            break
    return weights / weights.sum() if weights.any() else default


def _margins(scores: Array, y: Labels, judges: Array) -> Iterator[Array]:
    """By candidate, the lead of each judge's class over each class, a few judges at a time.

    A class's lead over itself is zero, and moves no weight.
    """
    step = max(1, MARGINS_AT_ONCE // scores[:, 0].size)
    for rows in np.split(judges, range(step, len(judges), step)):
        own = scores[:, rows, y[rows], None]
        yield np.subtract(own, scores.take(rows, axis=1), dtype=float).reshape(len(scores), -1)


def _nonnegative_solve(G: Array, b: Array) -> Array:
    """Minimize ½ wᵀGw - bᵀw over w ≥ 0."""
    C = linalg.cholesky(G)
    return optimize.nnls(C, linalg.solve_triangular(C, b, trans="T"), maxiter=100 * len(b))[0]

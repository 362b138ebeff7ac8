"""Stacking (Wolpert 1992; Breiman 1996): weighing models by their out-of-sample scores."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import linalg, optimize

from lapweave.numerics.arrays import Array, Labels

SHRINKAGE = 1.0  # of the weights toward the default ones
NON_DEFAULT_PENALTY = 0.7  # per unit of weight on a candidate outside the default set
EXCESS_MARGIN_COST = 0.1  # of a margin above one, relative to a margin as far below
NEWTON_STEPS = 30
TOLERANCE = 1e-6
MARGINS_AT_ONCE = 2**16  # few enough to stay in the cache


@dataclass(frozen=True, eq=False)
class Stack:
    weights: Array  # summing to one
    fold_weights: Array  # folds by candidates, each chosen without its fold
    held_out: Array  # each point's blended scores under its own fold's weights


def stack(scores: Array, y: Labels, is_default: Array, folds: list[Array]) -> Stack:
    """`scores` is candidates by labeled points by classes. Points in no fold do not count."""
    rows = np.concatenate([np.empty(0, int), *folds])
    weights = _weigh(scores, y, rows, is_default)
    fold_weights = [_weigh(scores, y, np.setdiff1d(rows, fold), is_default) for fold in folds]
    held_out = np.zeros(scores.shape[1:])
    for fold, without in zip(folds, fold_weights, strict=True):
        held_out[fold] = np.tensordot(without, scores[:, fold], 1)
    return Stack(weights, np.reshape(fold_weights, (-1, len(scores))), held_out)


def _weigh(scores: Array, y: Labels, rows: Array, is_default: Array) -> Array:
    """Non-negative weights under which each point's own class leads every other by about one.

    The loss is nearly a squared hinge, so the close calls decide. Without rows, the default
    candidates share the weight equally.
    """
    weights = default = is_default / is_default.sum()
    for _ in range(NEWTON_STEPS):
        G = SHRINKAGE * np.eye(len(is_default))
        b = 2 * SHRINKAGE * default - NON_DEFAULT_PENALTY * ~is_default
        for margins in _margins(scores, y, rows):
            weighted = margins * np.where(weights @ margins < 1, 0.5, 0.5 * EXCESS_MARGIN_COST)
            G += weighted @ margins.T
            b += weighted.sum(axis=1)
        weights, before = _nonnegative_solve(G, b), weights
        if np.abs(weights - before).max() < TOLERANCE:
            break
    return weights / weights.sum() if weights.any() else default


def _margins(scores: Array, y: Labels, rows: Array) -> Iterator[Array]:
    """By candidate, each row's score for its class minus that for each class, in small blocks.

    A class's margin over itself is zero, and has no effect on the weights.
    """
    step = max(1, MARGINS_AT_ONCE // scores[:, 0].size)
    for part in np.split(rows, range(step, len(rows), step)):
        own = scores[:, part, y[part], None]
        yield np.subtract(own, scores.take(part, axis=1), dtype=float).reshape(len(scores), -1)


def _nonnegative_solve(G: Array, b: Array) -> Array:
    """Minimize ½ wᵀGw - bᵀw over w ≥ 0."""
    C = linalg.cholesky(G)
    return optimize.nnls(C, linalg.solve_triangular(C, b, trans="T"), maxiter=100 * len(b))[0]

"""Probabilities from scores that are none, by how far the best class leads."""

import numpy as np

from lapweave.numerics.arrays import Array, Labels

TYPICAL_ODDS = 4  # that a row with the typical margin is predicted right
TAIL_POWER = 3


def typical_margin(scores: Array, y: Labels) -> float:
    """The median lead of the best class over the average other, among the unlabeled rows."""
    scores = scores[y < 0] if (y < 0).any() else scores
    leads = (scores.max(axis=1, keepdims=True) - scores).sum(axis=1) / (scores.shape[1] - 1)
    return float(np.median(leads) or leads.mean() or 1)


def margin_probabilities(scores: Array, margin: float) -> Array:
    """Like a softmax, but a class's probability falls as a power of its gap to the best class.

    Some methods' scores span many magnitudes, and a softmax would turn their mistakes into
    certainties, at an unbounded log loss.
    """
    gaps = (scores.max(axis=1, keepdims=True) - scores) / margin
    rate = (TYPICAL_ODDS * (scores.shape[1] - 1)) ** (1 / TAIL_POWER) - 1
    weights = (1 + rate * gaps) ** -TAIL_POWER
    return weights / weights.sum(axis=1, keepdims=True)

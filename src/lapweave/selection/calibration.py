"""Class probabilities for the metrics that need them. No hidden label takes part."""

import numpy as np
from scipy import special

from lapweave._utils.errors import InputError
from lapweave.numerics.arrays import Array, Labels, one_hot


def normalized(scores: Array) -> Array:
    """A method's own probabilities, with rows that sum to 1. An unreached row is uniform."""
    if scores.min() < 0:
        raise InputError("its scores are declared to be probabilities, but some are negative")
    filled = scores + ~scores.any(axis=1, keepdims=True)
    return filled / filled.sum(axis=1, keepdims=True)


def temperature_scaled(scores: Array, held_out: Array, truth: Labels) -> Array:
    """softmax(s · scores), with the s that best fits the `held_out` scores of labeled points.

    This is temperature scaling (Guo et al. 2017). `truth` has each labeled point's column. A few
    labels that are all predicted right would drive s to infinity, so as in Platt's scaling each of
    the n labels counts as only (n + 1) / (n + 2) sure.
    """
    from scipy.optimize import brentq  # which is slow to import

    n, c = held_out.shape
    unit = np.ptp(held_out, axis=1).max() or 1
    gaps = (held_out - held_out.max(axis=1, keepdims=True)) / unit
    targets = np.where(one_hot(truth, c), n + 1, 1 / max(c - 1, 1)) / (n + 2)

    def slope(s: float) -> float:
        """Of the cross-entropy, which is convex in s."""
        return float(np.vdot(special.softmax(s * gaps, axis=1) - targets, gaps))

    if slope(0) >= 0:  # the scores were no better than chance
        return np.full(scores.shape, 1 / c)
    upper = 1.0
    while slope(upper) < 0:
        upper *= 4
    return special.softmax(brentq(slope, 0, upper) / unit * scores, axis=1)

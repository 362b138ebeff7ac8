"""From scores to probabilities."""

import numpy as np
from scipy import optimize, special

from lapweave.numerics.arrays import Array, Labels

SPREAD = 0.7


def sharpness(scores: Array, held_out: Array, y: Labels) -> float:
    """The factor s under which softmax(s · held_out) best foretells the labels y.

    A few labels that are all predicted well would drive it to infinity, so its logarithm has a
    normal prior, centered where a point with the typical lead in `scores` is about 80% sure.
    """
    lead = np.mean(scores.max(axis=1) - scores.mean(axis=1))
    classes = scores.shape[1]
    guess = np.log(4 * classes) * (1 - 1 / classes) / max(lead, 1e-3)

    def surprise(shift: float) -> float:
        logs = special.log_softmax(guess * np.exp(shift) * held_out, axis=1)
        return float((shift / SPREAD) ** 2 / 2 - logs[np.arange(len(y)), y].sum())

    return float(guess * np.exp(optimize.minimize_scalar(surprise, bounds=(-8, 5)).x))

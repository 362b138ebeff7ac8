"""From scores to probabilities."""

import numpy as np
from scipy import optimize, special

from lapweave.arrays import Array, Labels


def sharpness(held_out: Array, y: Labels, typical_lead: float) -> float:
    """The factor s under which softmax(s · scores) best foretells the held-out labels.

    A few labels that are all predicted well would drive it to infinity, so its logarithm has a
    normal prior, centered where a point with the typical lead is about 80% sure.
    """
    guess = np.log(4 * held_out.shape[1]) / (typical_lead or 1)

    def surprise(shift: float) -> float:
        logs = special.log_softmax(guess * np.exp(shift) * held_out, axis=1)
        return float(shift**2 / 2 / 0.7**2 - logs[np.arange(len(y)), y].sum())

    return float(guess * np.exp(optimize.minimize_scalar(surprise, bounds=(-8, 5)).x))

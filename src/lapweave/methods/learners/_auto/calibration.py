"""From scores to probabilities, by temperature scaling (Guo et al. 2017)."""

import numpy as np
from scipy import optimize, special

from lapweave.methods.learners._auto import constants
from lapweave.numerics.arrays import Array, Labels


def inverse_temperature(scores: Array, held_out: Array, y: Labels) -> float:
    """The factor s under which softmax(s · held_out) gives the labels y the highest likelihood.

    A few labels that are all predicted well would drive it to infinity, so its logarithm has a
    normal prior, centered where a point with the typical margin in `scores` is about 80% sure.
    """
    margin = np.mean(scores.max(axis=1) - scores.mean(axis=1))
    classes = scores.shape[1]
    guess = np.log(4 * classes) * (1 - 1 / classes) / max(margin, 1e-3)

    def loss(shift: float) -> float:
        logs = special.log_softmax(guess * np.exp(shift) * held_out, axis=1)
        deviation = constants.SURER if shift > 0 else constants.LESS_SURE
        return float((shift / deviation) ** 2 / 2 - logs[np.arange(len(y)), y].sum())

    return float(guess * np.exp(optimize.minimize_scalar(loss, bounds=(-8, 5)).x))

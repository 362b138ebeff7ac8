"""How large the classes are, where the labels' own counts may have been chosen at will."""

import numpy as np

from lapweave.methods.learners._auto import constants
from lapweave.numerics.arrays import Array


def size_ratios(predicted: Array, counts: Array) -> Array:
    """Each class's share of all rows over its share of the labels, up to a common factor.

    The `predicted` sizes are shrunk toward the labels' `counts`, by the rule of James and Stein:
    fully while the noise of so few labels explains their difference, and less where it does not.
    The classes are on the last axis.
    """
    departure = np.log(predicted + 1) - np.log(counts + 1)
    departure -= departure.mean(axis=-1, keepdims=True)
    noise = constants.SIZE_NOISE * np.mean(1 / counts)
    variance = departure.var(axis=-1, ddof=1, keepdims=True)
    return np.exp(departure * (1 - noise / np.maximum(variance, noise)))

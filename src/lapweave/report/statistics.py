"""Confidence intervals and tests over repeated splits.

Given the data, the splits are drawn independently. So Student's plain interval covers the mean over
all splits of this data, and it says nothing of other data. Where points are held out, the
correction of Nadeau and Bengio (2003), "Inference for the generalization error", widens it to allow
for another sample of points as well.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import special

from lapweave.numerics.arrays import Array

# Raise this whenever the same scores would give different tables, and record in
# archives/consistency.py which entries of older tables may differ.
STATISTICS_VERSION = 3
LEVEL = 0.05  # of significance
ROUNDING = 1e-9  # smaller differences in a score count as none


class Estimate(NamedTuple):
    """A mean, with its confidence interval and p-value."""

    mean: Array
    low: Array
    high: Array
    p: Array  # two-sided, against a mean of zero


def estimate(
    samples: Array,
    overlap: float | Array = 0.0,
    level: float = LEVEL,
    distinct: float | Array = np.inf,
) -> Estimate:
    """The mean over the first axis, skipping NaN, with Student's t-interval and t-test.

    `overlap` is the number of held-out points per training point, for Nadeau and Bengio's
    correction. `distinct` is the number of different held-out sets among the splits.
    """
    count = np.sum(~np.isnan(samples), axis=0)
    freedom = degrees_of_freedom(count, distinct)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.nansum(samples, axis=0) / count
        variance = np.nansum((samples - mean) ** 2, axis=0) / (count - 1)
        error = np.sqrt(variance * (1 / count + overlap))
        half = special.stdtrit(freedom, 1 - level / 2) * error
        t = np.where(np.abs(mean) < ROUNDING, 0, np.abs(mean) / error)
    return Estimate(mean, mean - half, mean + half, 2 * special.stdtr(freedom, -t))


def corrected_estimate(
    samples: Array, overlap: float | Array, level: float = LEVEL, distinct: float | Array = np.inf
) -> Estimate:
    """`estimate` with Nadeau and Bengio's correction, which needs held-out points; else NaN."""
    return estimate(samples, np.where(overlap > 0, overlap, np.nan), level, distinct)


def degrees_of_freedom(count: float | Array, distinct: float | Array) -> Array:
    """Splits that hold out the same groups score nearly alike, and so add nothing on the spread."""
    return np.minimum(count, distinct) - 1


def holm(p: Array) -> Array:
    """Adjust p-values to control the family-wise error rate.

    Holm (1979), "A simple sequentially rejective multiple test procedure".
    """
    order = np.argsort(p)  # NaN comes last, and is not counted
    tests = np.sum(~np.isnan(p))
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * (tests - np.arange(len(p)))))
    return adjusted


def critical_difference(methods: int, datasets: int) -> float:
    """The smallest difference of two mean ranks that is significant by Nemenyi's test.

    Demšar (2006), "Statistical comparisons of classifiers over multiple data sets".
    """
    q = _range_quantile(1 - LEVEL, methods) / np.sqrt(2)
    return float(q * np.sqrt(methods * (methods + 1) / (6 * datasets)))


@cache
def _range_quantile(probability: float, count: int) -> float:
    """A quantile of the range of `count` standard normal values, by bisection.

    `scipy.stats.studentized_range` gives the same, but importing it takes longer than most jobs.
    """
    z, step = np.linspace(-9, 9, 361, retstep=True)
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    low, high = 0.0, 20.0
    while high - low > 1e-13:
        q = (low + high) / 2
        below = count * step * density @ (special.ndtr(z) - special.ndtr(z - q)) ** (count - 1)
        low, high = (q, high) if below < probability else (low, q)
    return low


def friedman_p(ranks: Array) -> float:
    """The p-value of Friedman's (1937) test that all methods rank alike, from a row per dataset.

    Dividing by the ranks' observed variance corrects for ties.
    """
    methods = ranks.shape[1]
    centered = ranks - (methods + 1) / 2
    if not centered.any():
        return 1.0
    statistic = (methods - 1) * np.sum(centered.sum(axis=0) ** 2) / np.sum(centered**2)
    return float(special.chdtrc(methods - 1, statistic))

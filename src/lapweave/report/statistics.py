"""Confidence intervals and tests over repeated splits.

They account for the random choice of labeled points on this data, and say nothing of other data.
Where points are held out, the repeats' training and test sets overlap, so the variance is corrected
as by Nadeau and Bengio (2003), "Inference for the generalization error". In that correction,
`overlap` is the number of held-out points per training point.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import special

from lapweave.numerics.arrays import Array

# Raise this whenever the same scores would give different tables, and record in
# archives/consistency.py which entries of older tables may differ.
STATISTICS_VERSION = 2
LEVEL = 0.05  # of significance
ROUNDING = 1e-9  # smaller differences in a score count as none


class Estimate(NamedTuple):
    """A mean, with its confidence interval and p-value."""

    mean: Array
    low: Array
    high: Array
    p: Array  # two-sided, against a mean of zero


def estimate(samples: Array, overlap: float | Array = 0.0, level: float = LEVEL) -> Estimate:
    """The mean over the first axis, skipping NaN, with Student's t-interval and t-test."""
    count = np.sum(~np.isnan(samples), axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.nansum(samples, axis=0) / count
        variance = np.nansum((samples - mean) ** 2, axis=0) / (count - 1)
        error = np.sqrt(variance * (1 / count + overlap))
        half = special.stdtrit(count - 1, 1 - level / 2) * error
        t = np.where(np.abs(mean) < ROUNDING, 0, np.abs(mean) / error)
    return Estimate(mean, mean - half, mean + half, 2 * special.stdtr(count - 1, -t))


def range_of_means(samples: Array, overlap: float = 0.0, level: float = LEVEL) -> Estimate:
    """The gap between the highest and the lowest mean of the columns.

    Those two are chosen from the same samples. So the interval is built from intervals for all
    pairs of columns, which hold jointly (Bonferroni's correction).
    """
    columns = samples.shape[1]
    first, second = np.triu_indices(columns, 1 if columns > 1 else 0)
    gaps = estimate(samples[:, first] - samples[:, second], overlap, level / len(first))
    return Estimate(
        mean=np.abs(gaps.mean).max(),
        low=np.maximum(gaps.low, -gaps.high).clip(0).max(),
        high=np.maximum(gaps.high, -gaps.low).max(),
        p=np.minimum(1, gaps.p.min() * len(first)),
    )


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

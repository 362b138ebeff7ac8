"""Intervals and tests over repeated splits.

They cover the choice of labels on this data, not the choice of data. Where points are held out,
the repeats' training and test sets overlap, and the variance is corrected for that as Nadeau and
Bengio (2003) do: `overlap` is the number of held-out points per training point.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from lapweave.numerics.arrays import Array

# Raise this whenever the same scores would give other tables, and say in archives/derived.py what
# may differ in older ones.
EDITION = 2
LEVEL = 0.05
ROUNDING = 1e-9


@dataclass(frozen=True)
class Estimate:
    mean: Array
    low: Array
    high: Array
    p: Array  # two-sided, against a mean of zero


def estimate(samples: Array, overlap: float | Array = 0.0, level: float = LEVEL) -> Estimate:
    """The mean over the first axis, skipping NaN, with Student's interval."""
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

    The data choose those two, so the interval is made of intervals for all pairs of columns that
    hold jointly (Bonferroni).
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
    """Adjust p-values so that the chance of any false finding among them stays at their level."""
    order = np.argsort(p)  # NaN comes last, and is not counted
    tests = np.sum(~np.isnan(p))
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * (tests - np.arange(len(p)))))
    return adjusted


def critical_difference(methods: int, datasets: int) -> float:
    """Nemenyi's: mean ranks that are closer than this are not told apart."""
    from scipy.stats import studentized_range

    q = studentized_range.ppf(1 - LEVEL, methods, np.inf) / np.sqrt(2)
    return float(q * np.sqrt(methods * (methods + 1) / (6 * datasets)))


def friedman_p(ranks: Array) -> float:
    """From a row of ranks per dataset. Dividing by the ranks' own spread corrects for ties."""
    methods = ranks.shape[1]
    centered = ranks - (methods + 1) / 2
    if not centered.any():
        return 1.0
    statistic = (methods - 1) * np.sum(centered.sum(axis=0) ** 2) / np.sum(centered**2)
    return float(special.chdtrc(methods - 1, statistic))

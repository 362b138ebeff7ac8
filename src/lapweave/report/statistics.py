"""Intervals and tests over repeated splits.

They cover the choice of labels on this data, not the choice of data. Where points are held out,
the repeats' training and test sets overlap, and the variance is corrected for that as Nadeau and
Bengio (2003) do: `overlap` is the number of held-out points per training point.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from lapweave.arrays import Array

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


def friedman_p(mean_ranks: Array, datasets: int) -> float:
    k = len(mean_ranks)
    statistic = 12 * datasets / (k * (k + 1)) * np.sum((mean_ranks - (k + 1) / 2) ** 2)
    return float(special.chdtrc(k - 1, statistic))

"""Ranking methods when some have failed on some splits.

Their means would mislead: a method that fails on the hard splits has a mean over the easy ones.
"""

import numpy as np

from lapweave.numerics.arrays import Array
from lapweave.report.statistics import ROUNDING, estimate


def ranks_on_shared_splits(samples: Array) -> Array:
    """Each column's rank, from a row of scores per split; 1 is best, and ties share a mean rank.

    This is an insertion sort. Methods with fewer failures are inserted first, so a method never
    changes the order of those that failed less. Each moves up only past methods that it beats on
    the splits that both completed. Without failures, these are the ranks of the means.
    """
    missing = np.isnan(samples)
    tiers: list[list[int]] = []  # groups of tied methods, best first
    for method in np.lexsort([-estimate(samples).mean, missing.sum(axis=0)]):
        leads = estimate(samples[:, [method]] - samples).mean
        place = len(tiers)
        while place and (leads[tiers[place - 1]] > ROUNDING).all():
            place -= 1
        if place and _ties(missing, leads, method, tiers[place - 1][0]):
            tiers[place - 1].append(method)
        else:
            tiers.insert(place, [method])
    ranks = np.empty(samples.shape[1])
    ahead = 0
    for tier in tiers:
        ranks[tier] = ahead + (len(tier) + 1) / 2
        ahead += len(tier)
    return ranks


def _ties(missing: Array, leads: Array, method: int, rival: int) -> bool:
    """Whether both failed equally often and neither leads (with no shared split, neither does)."""
    return missing[:, method].sum() == missing[:, rival].sum() and not abs(leads[rival]) > ROUNDING

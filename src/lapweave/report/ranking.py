"""Ranking methods that may each lack some splits, as a method does that fails on the hard ones."""

import numpy as np

from lapweave.numerics.arrays import Array
from lapweave.report.statistics import ROUNDING, estimate


def ranks_on_shared_splits(samples: Array) -> Array:
    """Each column's rank, from a row of scores per split; 1 is best, and ties share a mean rank.

    Methods are placed in order of how many splits they lack, so that one's failures never reorder
    those that failed less. Each goes above only those that it beats on the splits that both have.
    With no score missing, these are the ranks of the means.
    """
    missing = np.isnan(samples)
    tiers: list[list[int]] = []  # best first, each of methods that tie
    for method in np.lexsort([-estimate(samples).mean, missing.sum(axis=0)]):
        leads = estimate(samples[:, [method]] - samples).mean
        place = len(tiers)
        while place and (leads[tiers[place - 1]] > ROUNDING).all():
            place -= 1
        if place and _ties(missing, leads, method, tiers[place - 1][0]):
            tiers[place - 1].append(method)
        else:
            tiers.insert(place, [method])
    ranks, ahead = np.empty(samples.shape[1]), 0
    for tier in tiers:
        ranks[tier] = ahead + (len(tier) + 1) / 2
        ahead += len(tier)
    return ranks


def _ties(missing: Array, leads: Array, method: int, rival: int) -> bool:
    """Equally many splits, and no lead either way, which two with no shared split lack too."""
    return missing[:, method].sum() == missing[:, rival].sum() and not abs(leads[rival]) > ROUNDING

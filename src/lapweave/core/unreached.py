"""Predictions for the points that no label reaches."""

import numpy as np

from lapweave.core.fit import Fit, NeighborMean
from lapweave.core.graph import Points
from lapweave.numerics.arrays import Array, Labels


def everywhere(fit: Fit, points: Points, y: Labels) -> Array:
    """Give each unreached point the scores of the nearest reached one, in place; return which.

    Without features nothing is nearer than anything else, and they get the labels' shares.
    """
    unreached = np.count_nonzero(fit.scores, axis=1) == 0
    if points.features is None or unreached.all():
        fit.scores[unreached] = np.bincount(y[y >= 0]) / np.sum(y >= 0)
    elif unreached.any():
        nearest = NeighborMean(points.X[~unreached], fit.scores[~unreached], k=1)
        fit.scores[unreached] = nearest(points.X[unreached])
    return unreached

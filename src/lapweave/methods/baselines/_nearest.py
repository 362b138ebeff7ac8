"""One nearest labeled neighbor, after an optional linear projection."""

from dataclasses import dataclass

import numpy as np

from lapweave.core.fit import Fit
from lapweave.core.points import Points
from lapweave.methods.baselines._projections import Projection
from lapweave.numerics.arrays import Array, Features, Labels, blocks, one_hot
from lapweave.numerics.copies import class_ranks
from lapweave.numerics.distances import TIE, squared_distances, squared_norms
from lapweave.numerics.transforms import Chain

WINNING_MARGIN = 1e-13
ROUNDING = 1e-14  # of a distance through inner products, relative to the squared norms


@dataclass(frozen=True)
class NearestLabel:
    """Scores that fall with the distance to each class's nearest labeled point.

    Labeled points that are equally near vote, and `precedence` settles an even vote.
    """

    labeled: Features  # class by class, each distinct row once
    starts: Array  # where each class begins
    votes: Array  # how many labeled copies each row stands for
    precedence: Array  # an order of the classes that does not depend on their names

    def __call__(self, Z: Features) -> Array:
        scores = np.empty((Z.shape[0], len(self.starts)))
        center = self.labeled.mean(axis=0) if isinstance(self.labeled, np.ndarray) else 0
        norms = squared_norms(self.labeled - center)
        for part in blocks(Z.shape[0], len(self.votes) // 2):
            D = squared_distances(Z[part], self.labeled)
            by_class = np.minimum.reduceat(D, self.starts, axis=1)
            nearest, winner = by_class.min(axis=1, keepdims=True), by_class.argmin(axis=1)
            noise = ROUNDING * (norms[D.argmin(axis=1), None] + np.median(norms))
            limit = nearest * (1 + TIE) + noise
            tied = np.count_nonzero(by_class <= limit, axis=1) > 1
            votes = np.add.reduceat((D[tied] <= limit[tied]) * self.votes, self.starts, axis=1)
            winner[tied] = np.argmax(votes * len(self.starts) - self.precedence, axis=1)
            by_class = np.where(by_class <= limit, nearest, by_class)
            unit = 2 * by_class.max(axis=1, keepdims=True) + 1e-300
            # The winner's margin must survive the rounding of the division.
            scores[part] = 1 - by_class / unit + WINNING_MARGIN * one_hot(winner, len(self.starts))
        return scores


def nearest_label(points: Points, y: Labels, projection: Projection | None = None) -> Fit:
    Z = points.X if projection is None else np.ascontiguousarray(projection.projected)
    copies = points.plain.copies
    rows = np.flatnonzero(y >= 0)
    ranks = copies.index[rows]
    pairs, votes = np.unique(np.c_[y[rows], ranks], axis=0, return_counts=True)
    starts = np.searchsorted(pairs[:, 0], np.arange(y.max() + 1))
    labeled = Z[copies.first[pairs[:, 1]]]
    classifier = NearestLabel(labeled, starts, votes, class_ranks(y[rows], ranks))
    scores = copies.spread(classifier(copies.once(Z)))
    if projection is None:
        return Fit(scores, classifier)
    return Fit(scores, Chain((projection, classifier)), {"dimensions": projection.axes.shape[1]})

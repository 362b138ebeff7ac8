"""One nearest labeled neighbor, after an optional linear projection."""

from dataclasses import dataclass

import numpy as np

from lapweave.arrays import Array, Features, Labels, blocks, one_hot
from lapweave.distances import squared_distances
from lapweave.fit import Fit
from lapweave.projections import Projection

LEAD = 1e-13


@dataclass(frozen=True)
class NearestLabel:
    """Scores that fall with the distance to each class's nearest labeled point."""

    labeled: Features
    y: Labels
    projection: Projection | None

    def __call__(self, X: Features) -> Array:
        return self.scores(self.projection(X) if self.projection else X)

    def scores(self, Z: Features) -> Array:
        order = np.argsort(self.y, kind="stable")
        starts = np.searchsorted(self.y[order], np.arange(self.y.max() + 1))
        scores = np.empty((Z.shape[0], len(starts)))
        for part in blocks(Z.shape[0], len(self.y) // 2):
            D = squared_distances(Z[part], self.labeled)
            by_class = np.minimum.reduceat(D[:, order], starts, axis=1)
            unit = 2 * by_class.max(axis=1, keepdims=True) + 1e-300
            # The nearest point's class must win, also where the division rounds its lead away.
            winner = one_hot(self.y[D.argmin(axis=1)], len(starts))
            scores[part] = 1 - by_class / unit + LEAD * winner
        return scores


def nearest_label(Z: Features, y: Labels, projection: Projection | None = None) -> Fit:
    classifier = NearestLabel(Z[y >= 0], y[y >= 0], projection)
    return Fit(classifier.scores(Z), classifier)


def nearest_label_along(projection: Projection, y: Labels) -> Fit:
    fit = nearest_label(np.ascontiguousarray(projection.projected), y, projection)
    fit.notes["dimensions"] = projection.axes.shape[1]
    return fit

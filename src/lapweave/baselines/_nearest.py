"""One nearest labeled neighbor, after an optional linear projection."""

from dataclasses import dataclass

import numpy as np

from lapweave.arrays import Array, Features, Labels, blocks
from lapweave.distances import squared_distances
from lapweave.fit import Fit
from lapweave.projections import Projection


@dataclass(frozen=True)
class NearestLabel:
    """Scores that fall with the distance to each class's nearest labeled point."""

    labeled: Features  # sorted by class
    starts: Array
    projection: Projection | None

    def __call__(self, X: Features) -> Array:
        return self.scores(self.projection(X) if self.projection else X)

    def scores(self, Z: Features) -> Array:
        parts = blocks(Z.shape[0], self.labeled.shape[0] // 2)
        distances = (squared_distances(Z[part], self.labeled) for part in parts)
        D = np.concatenate([np.minimum.reduceat(D, self.starts, axis=1) for D in distances])
        return 1 - D / (2 * D.max(axis=1, keepdims=True) + 1e-300)


def nearest_label(Z: Features, y: Labels, projection: Projection | None = None) -> Fit:
    rows = np.argsort(y, kind="stable")[np.sum(y < 0) :]
    classifier = NearestLabel(Z[rows], np.searchsorted(y[rows], np.arange(y.max() + 1)), projection)
    return Fit(classifier.scores(Z), classifier)


def nearest_label_along(projection: Projection, y: Labels) -> Fit:
    fit = nearest_label(np.ascontiguousarray(projection.projected), y, projection)
    fit.notes["dimensions"] = projection.axes.shape[1]
    return fit

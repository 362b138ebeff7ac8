"""How the distinct rows lie to each other and to the labels, whatever model was fitted to them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lapweave._utils.caching import shared
from lapweave.core.points import Points
from lapweave.numerics.arrays import Array, Features, blocks
from lapweave.numerics.copies import shuffled_positions
from lapweave.numerics.transforms import Stretch

SAMPLE = 2000  # rows, which are enough to find the columns' scales and the principal axes


@dataclass(frozen=True, eq=False)
class LabelDistance:
    """The distance from any row to the nearest labeled one."""

    scaling: Stretch
    labeled: Features  # the distinct labeled rows, scaled

    def __call__(self, X: Features) -> Array:
        parts = blocks(X.shape[0], X.size // X.shape[0] // 4)
        return np.concatenate([self._nearest(self.scaling(X[part])) for part in parts])

    def held_out(self) -> Array:
        """From each labeled row to the nearest other one, or 0 if there is none."""
        return self._nearest(None) if self.labeled.shape[0] > 1 else np.zeros(1)

    def _nearest(self, queries: Features | None) -> Array:
        from lapweave.numerics.neighbors.exact import exact_neighbors  # which loads numba

        return np.sqrt(exact_neighbors(self.labeled, 1, queries)[1][:, 0])


def label_distances(points: Points, is_labeled: Array) -> tuple[LabelDistance, Array]:
    """The function, and each distinct row's distance to a labeled row other than itself.

    `is_labeled` marks some of the distinct rows.
    """
    X, scaling = points.distinct.X, even_scaling(points)
    to_label = LabelDistance(scaling, scaling(X[is_labeled]))
    distances = to_label(X)
    distances[is_labeled] = to_label.held_out()
    return to_label, distances


def label_mass(spread: Callable[[Array], Array], is_labeled: Array, folds: int) -> Array:
    """How often a random walk from each node ends at a label, relative to the labels' share.

    `spread` takes columns of values on the nodes to their means over the walks' ends. A labeled
    node's own label is held out, with a fold of others.
    """
    labeled = np.flatnonzero(is_labeled)
    fold = np.arange(len(labeled)) % folds
    sources = np.repeat(is_labeled[:, None] * 1.0, folds + 1, axis=1)  # the last column has all
    sources[labeled, fold] = 0
    sources *= len(sources) / np.maximum(sources.sum(axis=0), 1)
    masses = spread(sources)
    mass = masses[:, -1].copy()
    mass[labeled] = masses[labeled, fold]
    return mass


@shared()
def even_scaling(points: Points) -> Stretch:
    """Shrink the columns that vary more than the typical one, so that no unit dominates distances.

    Standardizing would also inflate columns that hardly vary, such as an image's corners or a rare
    category. Those do not count toward what is typical either.
    """
    X = points.distinct.X
    if sparse.issparse(X):
        return Stretch(np.ones(X.shape[1]))
    sample = sample_of(X)
    deviations = sample.std(axis=0)
    lower, upper = np.quantile(sample, [0.25, 0.75], axis=0)
    if not (varies := upper > lower).any():
        return Stretch(np.ones(X.shape[1]))
    typical = np.median(deviations[varies])
    return Stretch(typical / np.maximum(deviations, typical))


def sample_of(X: Features) -> Features:
    return X[shuffled_positions(X.shape[0])[:SAMPLE]]

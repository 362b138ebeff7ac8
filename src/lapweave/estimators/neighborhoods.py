"""One cheap neighbor graph of the distinct rows, which all the advice shares."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lapweave._utils.caching import shared
from lapweave.core.points import Points
from lapweave.numerics.arrays import Features, blocks, dense
from lapweave.numerics.neighbors.search import Neighbors
from lapweave.numerics.transforms import Linear, Stretch
from lapweave.selection.geometry import even_scaling, sample_of

COMPONENTS = 32
DECAY = 4  # a point's farthest neighbor weighs e^-DECAY


@dataclass(frozen=True, eq=False)
class Projection:
    """Rows in even units and in few dimensions, where neighbors are less noisy and found faster."""

    scaling: Stretch
    axes: Linear | None  # None if the columns are few already

    def __call__(self, X: Features) -> Features:
        if self.axes is None:
            return dense(self.scaling(X))
        parts = blocks(X.shape[0], X.size // X.shape[0])
        return np.vstack([self.axes(self.scaling(X[part])) for part in parts])


@shared()
def overview(points: Points) -> tuple[Projection, Features]:
    """The projection, and the distinct rows under it."""
    from sklearn.decomposition import PCA

    X, scaling = points.distinct.X, even_scaling(points)
    axes = None
    if X.shape[1] > COMPONENTS and X.shape[0] > 1:
        pca = PCA(min(COMPONENTS, X.shape[0] - 1), random_state=0).fit(scaling(sample_of(X)))
        axes = Linear(pca.mean_, pca.components_.T)
    projection = Projection(scaling, axes)
    return projection, projection(X)


@shared()
def neighbor_weights(points: Points) -> sparse.csr_array:
    """The given graph, or else positive weights between each distinct row and its neighbors."""
    if points.distinct.edges is not None:
        return points.distinct.edges
    if len(points.distinct) == 1:
        return sparse.csr_array((1, 1))
    return _weights(Points(overview(points)[1]).nearest(None))


def _weights(neighbors: Neighbors) -> sparse.csr_array:
    farthest = neighbors.distances[:, -1:]
    A = neighbors.edges(np.exp(-DECAY * neighbors.distances / np.where(farthest > 0, farthest, 1)))
    return A + A.T

import numpy as np

from lapweave.arrays import Labels, one_hot
from lapweave.baselines._nearest import nearest_label_along
from lapweave.fit import Fit
from lapweave.graph import Graph, Points
from lapweave.options import Count
from lapweave.projections import Projection, principal_axes, principal_components
from lapweave.registry import learner
from lapweave.sharing import shared


@learner("lda_knn", matrix="unused")
def discriminant_nearest_neighbor(
    graph: Graph, y: Labels, *, n_components: Count | None = None
) -> Fit:
    """Take the class of the nearest labeled point, along Fisher's discriminants."""
    projection = _discriminants(graph.points, y.astype(np.intp).tobytes())
    return nearest_label_along(projection.first(n_components or max(1, y.max())), y)


@shared(keep=32)
def _discriminants(points: Points, labels: bytes) -> Projection:
    y, start = np.frombuffer(labels, np.intp), principal_components(points)
    Z, Q = start.projected[y >= 0], one_hot(y[y >= 0])
    Z -= Z.mean(axis=0)
    variances, axes = principal_axes(Z)
    # The scatter within classes is singular past l - c dimensions, and mostly noise near that.
    count, classes = Q.shape
    kept = slice(max((count - classes) // 2, classes - 1, 1))
    whiten = axes[:, kept] / np.sqrt(variances[kept])
    means = Q.T @ Z @ whiten / np.sqrt(Q.sum(axis=0) * count)[:, None]
    # Once the total scatter is the identity, the scatter within classes is I - meansᵀ means.
    _, between, directions = np.linalg.svd(means, full_matrices=False)
    within = np.maximum(1 - between**2, 1e-8)
    return start.then(whiten @ (directions.T / np.sqrt(within))[:, : max(1, classes - 1)])

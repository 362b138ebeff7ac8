import numpy as np
from scipy import linalg

from lapweave._utils.caching import shared
from lapweave.core.fit import Fit
from lapweave.core.graph import Graph
from lapweave.core.options import Count
from lapweave.core.points import Points
from lapweave.core.registry import learner
from lapweave.methods.baselines._nearest import nearest_label
from lapweave.methods.baselines._projections import Projection, principal_components
from lapweave.numerics.arrays import Labels, one_hot
from lapweave.numerics.transforms import principal_axes

SHRINKAGE = 0.1


@learner("lda_knn", matrix="unused")
def discriminant_nearest_neighbor(
    graph: Graph, y: Labels, *, n_components: Count | None = None
) -> Fit:
    """Take the class of the nearest labeled point, along Fisher's discriminants."""
    projection = _discriminants(graph.points, y.astype(np.intp).tobytes())
    return nearest_label(graph.points, y, projection.first(n_components or max(1, y.max())))


@shared(keep=32)
def _discriminants(points: Points, labels: bytes) -> Projection:
    y = np.frombuffer(labels, np.intp)
    start = principal_components(points)
    Z, Q = start.projected[y >= 0], one_hot(y[y >= 0])
    Z -= Z.mean(axis=0)
    # The scatter within classes is singular past l - c dimensions.
    count, classes = Q.shape
    axes = principal_axes(Z)[1][:, : max(count - classes, classes - 1, 1)]
    Z = Z @ axes
    sizes = Q.sum(axis=0)[:, None]
    means = Q.T @ Z / sizes
    within, between = (Z - Q @ means).T @ (Z - Q @ means), means.T @ (sizes * means)
    # Near that limit its small variances are mostly noise, which the discriminants would magnify.
    shrinkage = SHRINKAGE * np.trace(within) * (2 * len(within) > count - classes)
    within += (shrinkage + 1e-10 * np.vdot(Z, Z) + 1e-300) / len(within) * np.eye(len(within))
    leading = max(0, len(within) - max(1, classes - 1)), len(within) - 1
    return start.then(axes @ linalg.eigh(between, within, subset_by_index=leading)[1][:, ::-1])

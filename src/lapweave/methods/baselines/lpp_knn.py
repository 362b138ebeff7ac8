"""Locality preserving projections (He and Niyogi 2003)."""

import numpy as np
from scipy import linalg

from lapweave._utils.caching import shared
from lapweave.core.fit import Fit
from lapweave.core.graph import Graph
from lapweave.core.options import Count, Positive
from lapweave.core.points import Points
from lapweave.core.registry import learner
from lapweave.methods.baselines._nearest import nearest_label
from lapweave.methods.baselines._projections import Projection, principal_components
from lapweave.numerics.arrays import Labels
from lapweave.numerics.transforms import principal_axes
from lapweave.numerics.weights import heat_weights, laplacian


@learner("lpp_knn", matrix="unused")
def locality_nearest_neighbor(
    graph: Graph,
    y: Labels,
    *,
    n_components: Count | None = None,
    k: Count | None = None,
    t: Positive | None = None,
) -> Fit:
    """Take the class of the nearest labeled point, along locality preserving projections.

    They are found among the principal components that hold 95% of the variance, since in the full
    space any labeling of the neighbor graph can be fitted, noise included.
    """
    projection = _locality_preserving(graph.points, k, t)
    count = n_components or projection.axes.shape[1]
    return nearest_label(graph.points, y, projection.first(count))


@shared()
def _locality_preserving(points: Points, k: int | None, t: float | None) -> Projection:
    start = principal_components(points).first(None)
    nodes = points.plain.nodes
    if len(nodes) == 1:
        return start
    neighbors = points.nearest_distinct(min(5, len(points) - 1) if k is None else k)
    W = heat_weights(neighbors, t, 1, False)
    degree = W.sum(axis=1)
    if not degree.any():
        raise ArithmeticError("every edge weight underflows; raise t")
    Z = nodes.once(start.projected)
    Z = Z - np.average(Z, axis=0, weights=degree)
    variances, axes = principal_axes(Z * np.sqrt(degree / degree.mean())[:, None])
    whiten = axes / np.sqrt(variances)
    Z = Z @ whiten
    return start.then(whiten @ linalg.eigh(Z.T @ (laplacian(W) @ Z))[1])

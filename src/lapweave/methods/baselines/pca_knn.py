from lapweave.core.fit import Fit
from lapweave.core.graph import Graph
from lapweave.core.options import Count
from lapweave.core.registry import learner
from lapweave.methods.baselines._nearest import nearest_label
from lapweave.methods.baselines._projections import principal_components
from lapweave.numerics.arrays import Labels


@learner("pca_knn", matrix="unused")
def principal_nearest_neighbor(
    graph: Graph, y: Labels, *, n_components: Count | None = None
) -> Fit:
    """Take the class of the nearest labeled point, along the principal components of all points."""
    return nearest_label(graph.points, y, principal_components(graph.points).first(n_components))

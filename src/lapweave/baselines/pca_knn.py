from lapweave.arrays import Labels
from lapweave.baselines._nearest import nearest_label
from lapweave.fit import Fit
from lapweave.graph import Graph
from lapweave.options import Count
from lapweave.projections import principal_components
from lapweave.registry import learner


@learner("pca_knn", matrix="unused")
def principal_nearest_neighbor(
    graph: Graph, y: Labels, *, n_components: Count | None = None
) -> Fit:
    """Take the class of the nearest labeled point, along the principal components of all points."""
    return nearest_label(graph.points, y, principal_components(graph.points).first(n_components))

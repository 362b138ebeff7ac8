from lapweave.core.fit import Fit
from lapweave.core.graph import Graph
from lapweave.core.registry import learner
from lapweave.methods.baselines._nearest import nearest_label
from lapweave.numerics.arrays import Labels


@learner("knn", matrix="unused")
def nearest_neighbor(graph: Graph, y: Labels) -> Fit:
    """Take the class of the nearest labeled point."""
    return nearest_label(graph.points, y)

from lapweave.arrays import Labels
from lapweave.baselines._nearest import nearest_label
from lapweave.fit import Fit
from lapweave.graph import Graph
from lapweave.registry import learner


@learner("knn", matrix="unused")
def nearest_neighbor(graph: Graph, y: Labels) -> Fit:
    """Take the class of the nearest labeled point."""
    return nearest_label(graph.points, y)

from lapweave.arrays import Labels
from lapweave.auto.model import fit_auto
from lapweave.fit import Fit
from lapweave.graph import Graph
from lapweave.registry import learner


@learner("auto", matrix="unused")
def automatic(graph: Graph, y: Labels, *, exact: bool = False) -> Fit:
    """Blend graphs, kernels and feature scalings by how well each predicts held-out labels."""
    return fit_auto(graph.points, y, exact=exact)

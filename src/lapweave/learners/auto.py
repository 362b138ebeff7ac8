from lapweave.arrays import Labels
from lapweave.auto.model import fit_auto
from lapweave.fit import Fit
from lapweave.graph import Graph
from lapweave.registry import learner


@learner("auto", matrix="unused")
def automatic(graph: Graph, y: Labels, *, exact: bool = False, lean: bool | None = None) -> Fit:
    """Blend graphs, kernels and feature scalings by how well each predicts held-out labels.

    The scores are probabilities. A `lean` portfolio, the default from 10,000 points on, has fewer
    candidates; `exact` turns that and every approximation off.
    """
    return fit_auto(graph.points, y, exact=exact, lean=lean)

from lapweave.core.fit import Fit
from lapweave.core.graph import Graph
from lapweave.core.registry import learner
from lapweave.methods.learners._auto.model import fit_auto
from lapweave.numerics.arrays import Labels


@learner(
    "auto",
    matrix="unused",
    gives_probabilities=True,
    records=("estimated_accuracy", "accuracy_low", "accuracy_high"),
    dense_up_to=8000,
    bytes_per_point=50_000,
)
def automatic(graph: Graph, y: Labels, *, exact: bool = False, lean: bool | None = None) -> Fit:
    """Blend graphs, kernels and feature scalings by how well each predicts held-out labels.

    The scores are probabilities. A `lean` portfolio, the default from 10,000 points on, has fewer
    candidates; `exact` turns that and every approximation off.
    """
    return fit_auto(graph.points, y, exact=exact, lean=lean)

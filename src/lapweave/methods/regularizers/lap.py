from lapweave.core.options import Positive
from lapweave.core.registry import regularizer
from lapweave.numerics.arrays import Features, Matrix
from lapweave.numerics.neighbors.search import Neighbors
from lapweave.numerics.weights import HEAT_OPTIONS, heat_weights, laplacian


@regularizer("lap", takes_graph=True, weight_options=HEAT_OPTIONS)
def graph_laplacian(
    X: Features,
    neighbors: Neighbors,
    *,
    t: Positive | None = None,
    t_scale: Positive = 1.0,
    self_tuned: bool = False,
) -> Matrix:
    """Penalize differences between neighbors: D - W, with W_ij = exp(-d²/t)."""
    return laplacian(heat_weights(neighbors, t, t_scale, self_tuned))

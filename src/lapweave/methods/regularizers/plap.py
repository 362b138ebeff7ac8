from math import inf

from lapweave.core.options import Positive
from lapweave.core.registry import regularizer
from lapweave.methods.regularizers._p_embedding import Exponent, Steps, p_laplacian
from lapweave.numerics.arrays import Features, Matrix
from lapweave.numerics.neighbors.search import Neighbors
from lapweave.numerics.weights import HEAT_OPTIONS, heat_weights


@regularizer("plap", takes_graph=True, weight_options=HEAT_OPTIONS, dense_up_to=inf)
def graph_p_laplacian(
    X: Features,
    neighbors: Neighbors,
    *,
    p: Exponent = 2.5,
    steps: Steps = 1,
    t: Positive | None = None,
    t_scale: Positive = 1.0,
    self_tuned: bool = False,
) -> Matrix:
    """Penalize p-th powers of differences between neighbors, through a dense approximation.

    Keep `steps` small: running the descent to convergence ruins the regularizer.
    """
    return p_laplacian(X, neighbors, p, steps, heat_weights, t, t_scale, self_tuned)

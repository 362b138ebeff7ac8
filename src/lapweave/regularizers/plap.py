from lapweave.arrays import Features, Matrix
from lapweave.neighbors import Neighbors
from lapweave.options import Positive
from lapweave.registry import regularizer
from lapweave.regularizers._p_embedding import Exponent, Start, Steps, p_laplacian
from lapweave.sharing import remember
from lapweave.weights import heat_weights


@regularizer("plap", takes_graph=True)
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
    weighting = t, t_scale, self_tuned
    start = remember(
        neighbors.work, weighting, lambda: Start.of(heat_weights(neighbors, *weighting), X), keep=1
    )
    return p_laplacian(start, p, steps)

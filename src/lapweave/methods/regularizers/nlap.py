"""The regularizer of learning with local and global consistency (Zhou et al. 2004)."""

from lapweave.core.options import Positive
from lapweave.core.registry import regularizer
from lapweave.numerics.arrays import Features, Matrix
from lapweave.numerics.neighbors.search import Neighbors
from lapweave.numerics.weights import HEAT_OPTIONS, heat_weights, normalized_laplacian


@regularizer("nlap", takes_graph=True, weight_options=HEAT_OPTIONS)
def normalized_graph_laplacian(
    X: Features,
    neighbors: Neighbors,
    *,
    t: Positive | None = None,
    t_scale: Positive = 1.0,
    self_tuned: bool = False,
) -> Matrix:
    """Penalize differences between neighbors, relative to their degrees: I - D^-½ W D^-½."""
    return normalized_laplacian(heat_weights(neighbors, t, t_scale, self_tuned))

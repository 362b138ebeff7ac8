import numpy as np

from lapweave.core.options import Count, Positive
from lapweave.core.query import Query
from lapweave.core.registry import acquisition
from lapweave.methods.acquisitions._nodes import Nodes
from lapweave.methods.acquisitions._spectral import greedy_on_spectrum
from lapweave.methods.acquisitions.uncertainty import doubt_of
from lapweave.methods.acquisitions.variance import variance_reduction
from lapweave.numerics.arrays import Array


@acquisition("model_change", bytes_per_point=20_000)
def model_change(query: Query, *, rank: Count = 100, noise: Positive = 0.1) -> Array:
    """Take the rows whose answers would move the scores the most (Miller and Bertozzi 2021).

    The gain is a row's doubt times ‖Cv‖ / (γ² + vᵀCv), on `rank` eigenvectors. Until two classes
    are found, it is that of `variance`.
    """
    if query.probabilities is None:
        return variance_reduction(query, rank=rank, noise=noise)
    nodes = Nodes(query)
    doubt = doubt_of(query.probabilities[nodes.copies.first])

    def gain(norms: Array, variances: Array) -> Array:
        return doubt * np.sqrt(norms) / variances

    return greedy_on_spectrum(nodes, gain, rank, noise)

import numpy as np

from lapweave.core.options import Count, Positive
from lapweave.core.query import Query
from lapweave.core.registry import acquisition
from lapweave.methods.acquisitions._nodes import Nodes
from lapweave.methods.acquisitions._spectral import greedy_on_spectrum
from lapweave.numerics.arrays import Array


@acquisition("variance", bytes_per_point=20_000)
def variance_reduction(query: Query, *, rank: Count = 100, noise: Positive = 0.1) -> Array:
    """V-optimality (Ji and Han 2012): lower the summed variance of all rows' scores the most.

    The gain is ‖Cv‖² / (γ² + vᵀCv), on `rank` eigenvectors. It does not depend on the answers.
    """
    return greedy_on_spectrum(Nodes(query), np.divide, rank, noise)

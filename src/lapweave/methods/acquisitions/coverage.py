import numpy as np

from lapweave.core.query import Query
from lapweave.core.registry import acquisition
from lapweave.methods.acquisitions._influence import most_influential
from lapweave.methods.acquisitions._nodes import Nodes
from lapweave.numerics.arrays import Array


@acquisition("coverage", bytes_per_point=20_000)
def coverage(query: Query) -> Array:
    """Take the centers of the largest regions that no label reaches. It needs no label to start."""
    nodes = Nodes(query)
    return most_influential(nodes, nodes.copies.counts, np.ones(len(nodes.copies)))

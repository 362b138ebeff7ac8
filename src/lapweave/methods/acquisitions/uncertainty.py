import numpy as np

from lapweave.core.query import Query
from lapweave.core.registry import acquisition
from lapweave.methods.acquisitions.random import at_random
from lapweave.numerics.arrays import Array


@acquisition("uncertainty")
def smallest_margin(query: Query) -> Array:
    """Take the rows whose two likeliest classes are closest; random ones until two are found."""
    if query.probabilities is None:
        return at_random(query)
    second, first = np.partition(query.probabilities, -2)[:, -2:].T
    return query.best(second - first)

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
    return query.best(doubt_of(query.probabilities))


def doubt_of(P: Array) -> Array:
    """One minus the lead of each row's likeliest class over the second."""
    second, first = np.partition(P, -2)[:, -2:].T
    return 1 - first + second

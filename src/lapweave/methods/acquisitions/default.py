import numpy as np

from lapweave.core.query import Query
from lapweave.core.registry import acquisition
from lapweave.methods.acquisitions._influence import most_influential
from lapweave.methods.acquisitions._nodes import Nodes
from lapweave.methods.acquisitions.coverage import coverage
from lapweave.methods.acquisitions.uncertainty import doubt_of
from lapweave.numerics.arrays import Array

# The doubt about a class that rests on one label, in units of the mean doubt. It may hide another.
ONE_LABEL_DOUBT = 2
# A class without a label lies among rows that look certain, so no row's doubt is zero.
LEAST_DOUBT = 0.01
# The power of a row's own doubt in its gain. At 1, the questions are outliers and borderline cases.
OWN_DOUBT = 0.4


@acquisition("default", bytes_per_point=20_000)
def doubt_coverage(query: Query) -> Array:
    """Take the rows that are central to the most doubt that no label or other question reaches.

    It is `coverage` with each row weighted by the method's doubt about it.
    """
    if query.probabilities is None:
        return coverage(query)
    nodes = Nodes(query)
    doubt = _doubt(query.probabilities[nodes.copies.first], np.bincount(query.y[query.y >= 0]))
    doubt[nodes.graph.is_unreached(nodes.is_labeled)] = 1
    return most_influential(nodes, doubt * nodes.copies.counts, doubt**OWN_DOUBT)


def _doubt(P: Array, counts: Array) -> Array:
    # Among many classes, one that has few labels gets too few rows, and so no more questions.
    # Between two, the counts say which class is the larger, and that must stand.
    P = P / counts ** (1 - 2 / len(counts))
    P /= P.sum(axis=1, keepdims=True)
    doubt = doubt_of(P)
    return doubt + ONE_LABEL_DOUBT * doubt.mean() * (P @ (1 / counts)) + LEAST_DOUBT

"""Must-link and cannot-link pairs, and what else a modifier may know of a split."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lapweave._utils.errors import InputError
from lapweave.core.fit import Fit
from lapweave.core.graph import Graph
from lapweave.numerics.arrays import Array, Labels, ReadOnlyArrays
from lapweave.numerics.copies import Copies


@dataclass(frozen=True, eq=False)
class Pairs(ReadOnlyArrays):
    must_link: Array  # m by 2
    cannot_link: Array


@dataclass(frozen=True)
class Supervision:
    """What a modifier is given beside the graph.

    Attributes
    ----------
    pairs : Pairs
        `pairs.must_link` and `pairs.cannot_link` hold pairs of row indices, each of shape (m, 2).
    fit : callable or None
        `fit(graph)` runs the method's learner on this split's labels. It is None during tuning.
    """

    given_pairs: Pairs | None
    fit: Callable[[Graph], Fit] | None

    @property
    def pairs(self) -> Pairs:
        if self.given_pairs is None:
            raise InputError("constraints need pairs: set `side`, or give the dataset `pairs`")
        return self.given_pairs


def draw_pairs(y: Labels, share: float, rng: np.random.Generator) -> Pairs:
    """Give a share of the points one partner in their class and one outside it, at random.

    Under one seed, a larger share's pairs include a smaller one's.
    """
    known = np.flatnonzero(y >= 0)
    by_class = known[np.argsort(y[known], kind="stable")]
    counts, total = np.bincount(y[known]), len(known)
    size, start = counts[y[by_class]], (np.cumsum(counts) - counts)[y[by_class]]
    inside = start + (np.arange(total) - start + rng.integers(1, np.maximum(size, 2))) % size
    outside = (start + size + rng.integers(0, np.maximum(total - size, 1))) % total
    drawn = rng.permutation(total)[: round(share * total)]
    must, cannot = drawn[size[drawn] > 1], drawn[size[drawn] < total]
    return Pairs(by_class[np.c_[must, inside[must]]], by_class[np.c_[cannot, outside[cannot]]])


def adjacency(pairs: Array, nodes: Copies) -> sparse.csr_array:
    """A symmetric matrix on the nodes, with a one for each pair of points in different nodes."""
    pairs = nodes.index[pairs]
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    A = sparse.csr_array((np.ones(len(pairs)), pairs.T), (len(nodes), len(nodes)))
    return (A + A.T).sign()

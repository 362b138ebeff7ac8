"""A query as a question about the nodes of a graph, which are the distinct rows."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from lapweave._utils.caching import shared
from lapweave.core.points import Points
from lapweave.core.query import Query
from lapweave.methods.learners._auto.constants import LEAN_FROM
from lapweave.methods.learners._auto.portfolio import view_graphs
from lapweave.numerics.arrays import Array

LEAST_DEGREE = 0.01  # of the mean degree, so that a node without edges has a finite variance


class NodeGraph:
    """The given graph, or else `auto`'s, with a mean degree of 1."""

    def __init__(self, points: Points) -> None:
        W = points.edges
        if W is None and len(points) > 1:
            W = view_graphs(points, False, len(points) >= LEAN_FROM)[2]
        W = sparse.csr_array((1, 1)) if W is None else W / (W.max() or 1)
        self.W = W / (W.sum() / len(points) or 1)
        self.W.eliminate_zeros()
        self.degrees = np.maximum(self.W.sum(axis=1), LEAST_DEGREE)
        self.components = connected_components(self.W, directed=False)[1]

    def is_unreached(self, is_labeled: Array) -> Array:
        return ~np.isin(self.components, self.components[is_labeled])

    @cached_property
    def lengths(self) -> sparse.csr_array:
        """For weights exp(-d²), about d. Equal weights count hops."""
        lengths = self.W.copy()
        lengths.data = np.sqrt(1e-3 - np.log(lengths.data / lengths.data.max(initial=0)))
        return lengths


_node_graph = shared()(NodeGraph)


class Nodes:
    """Which nodes have a label, and which are open: they have none, and may be asked."""

    def __init__(self, query: Query) -> None:
        # Class groups, which come from hidden labels, would split copies.
        points = query.points.plain if query.points.edges is None else query.points
        self.query, self.copies = query, points.copies
        self.graph = _node_graph(points.distinct)
        self.is_labeled = self._holding(query.y >= 0)
        self.is_open = self._holding(query.candidates) & ~self.is_labeled

    def _holding(self, rows: Array) -> Array:
        return np.bincount(self.copies.index[rows], minlength=len(self.copies)) > 0

    def ask(self, choose: Callable[[int], list[int]]) -> Array:
        """A row for each open node that `choose(count)` gives, and copies only after those."""
        candidates, n = self.query.candidates, self.query.n
        nodes = self.copies.index[candidates]  # in ascending order
        count = min(n, int(self.is_open.sum()))
        chosen = np.searchsorted(nodes, choose(count) if count else [])
        turn = np.arange(len(nodes)) - np.searchsorted(nodes, nodes)
        copies = np.argsort(turn, kind="stable")
        return candidates[np.r_[chosen, copies[~np.isin(copies, chosen)]][:n]]

"""The rows of a dataset, and what can be computed from them without labels."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from lapweave._utils.caching import shared
from lapweave._utils.errors import InputError, NotApplicable
from lapweave.core.options import Options
from lapweave.numerics.arrays import Array, Features, Matrix, ReadOnlyArrays, read_only
from lapweave.numerics.copies import Copies, shuffled_positions
from lapweave.numerics.distances import unit_length
from lapweave.numerics.neighbors import search
from lapweave.numerics.neighbors.search import Neighbors, checked_k


@dataclass(frozen=True, eq=False)
class Points(ReadOnlyArrays):
    """The rows of a dataset, with their copies and nearest neighbors computed on demand.

    Every split and setting shares one instance, so it is frozen and its arrays are read-only.

    Attributes
    ----------
    features : ndarray or csr_array of shape (n, d), or None
        None if the data is only a graph. `X` gives the same array, or else an error.
    edges : csr_array of shape (n, n), optional
        The edge weights of a graph that the user gave.
    views : dict of str to slice, default {}
        Named ranges of the feature columns, such as color and texture.
    class_groups : ndarray of shape (n,), optional
        Each row's group of true classes, for `within_groups`. It comes from hidden labels.
    searched : dict of bool to Neighbors, default {}
        A stored search, or the widest exact one so far, keyed by whether it was approximate.
    stored_matrix : callable, optional
        Given a regularizer's name and options, it returns a `Graph.matrix` from disk, or None.
    """

    features: Features | None
    edges: sparse.csr_array | None = None
    views: dict[str, slice] = field(default_factory=dict)
    class_groups: Array | None = None
    searched: dict[bool, Neighbors] = field(default_factory=dict)
    stored_matrix: Callable[[str, Options], Matrix | None] = lambda name, options: None
    _graphs: dict[Hashable, Any] = field(default_factory=dict)  # the cache that `Graph` keeps

    def __len__(self) -> int:
        return int((self.X if self.edges is None else self.edges).shape[0])

    def equals(self, other: "Points") -> bool:
        """Whether the features and the edges are the same, and stored in the same way."""
        return _are_equal(self.features, other.features) and _are_equal(self.edges, other.edges)

    @property
    def X(self) -> Features:
        if self.features is None:
            raise NotApplicable("this method needs features, and the data is only a graph")
        return self.features if isinstance(self.features, np.ndarray) else read_only(self.features)

    @property
    def marks(self) -> frozenset[str]:
        """The warnings for the results' `marks` column, if hidden labels shaped these points."""
        return frozenset() if self.class_groups is None else frozenset(["leaks labels"])

    @cached_property
    def copies(self) -> Copies:
        """Which rows are identical, with the distinct rows sorted by their content.

        Rows in different `class_groups` are never copies, and neither are a given graph's nodes.
        """
        n = len(self)
        copies = Copies.by(np.zeros(n)) if self.features is None else Copies.of(self.features)
        if self.edges is not None:
            return copies.split_by(np.c_[_node_invariants(self.edges), shuffled_positions(n)])
        return copies if self.class_groups is None else copies.split_by(self.class_groups)

    @cached_property
    def nodes(self) -> Copies:
        """A neighbor graph's nodes: the distinct rows, which keep their order if all differ."""
        return self.copies if self.copies.found else Copies.none(len(self))

    @property
    def ranks(self) -> Array:
        """Each row's place in an order by content, for breaking ties. Copies share a place."""
        return (self.plain if self.edges is None else self).copies.index

    @property
    def plain(self) -> "Points":
        """The features alone, without a given graph or class groups."""
        return self if self.edges is None and self.class_groups is None else self._plain

    @cached_property
    def _plain(self) -> "Points":
        return Points(self.X, searched=self.searched)

    @cached_property
    def distinct(self) -> "Points":
        """The features and edges of each distinct row once, in the order of `copies`."""
        rows = self.copies.first
        X = None if self.features is None else self.features[rows]
        return Points(X, None if self.edges is None else self.edges[rows][:, rows])

    @cached_property
    def grouped(self) -> "Points":
        """The features and class groups, without a given graph."""
        return Points(self.X, class_groups=self.class_groups)

    @cached_property
    def directions(self) -> "Points":
        """The rows scaled to unit length, for the cosine metric."""
        return Points(unit_length(self.X), class_groups=self.class_groups)

    @shared(keep=64)
    def view(self, name: str) -> "Points":
        """The same rows, with only the columns of one of `views`."""
        return Points(self.X[:, self.views[name]].copy(), class_groups=self.class_groups)

    def nearest(self, k: int | None, exact: bool = False) -> Neighbors:
        """Each row's k nearest other rows, its own copies first."""
        found = self.nearest_distinct(k, exact)
        if not (nodes := self.plain.nodes).found:
            return found
        k = checked_k(k, len(self))
        return Neighbors(*nodes.neighbors_of_rows(found.indices, found.distances, k))

    def nearest_distinct(self, k: int | None, exact: bool = False) -> Neighbors:
        """Neighbors among `plain.nodes`: k each, or all the others if there are fewer."""
        nodes = self.plain.nodes
        approximate = self.is_approximate(exact)
        k = min(checked_k(k, len(self)), len(nodes) - 1)
        if approximate not in self.searched or self.searched[approximate].k < k:
            if approximate:  # a wider search finds other neighbors, so each k has its own
                return self._approximate_search(k)
            self.searched[approximate] = search.search(nodes.once(self.X), k, exact)
        return self.searched[approximate].first(k)

    @shared(keep=2)
    def _approximate_search(self, k: int) -> Neighbors:
        return search.search(self.plain.nodes.once(self.X), k, exact=False)

    def is_approximate(self, exact: bool) -> bool:
        """Whether the search among the distinct rows is approximate."""
        is_large = search.is_approximate(self.features, exact)
        return is_large and len(self.plain.nodes) >= search.APPROXIMATE_FROM

    @shared()
    def neighbors(self, k: int | None, mutual: bool, within_groups: bool, exact: bool) -> Neighbors:
        """The neighbors among `nodes`, as a regularizer with these options receives them."""
        if not within_groups:
            found = self.nearest_distinct(k, exact)
        elif self.class_groups is None:
            raise InputError("`within_groups` needs a dataset with `class_groups`")
        else:
            X, groups = self.nodes.once(self.X), self.nodes.once(self.class_groups)
            found = search.search_within(X, checked_k(k, len(self)), groups)
        found = replace(found, counts=self.nodes.counts if self.nodes.found else None)
        return found.mutual() if mutual else found

    def forget(self) -> None:
        """Free the cached graphs now. They refer to the points, so counting references cannot."""
        self._graphs.clear()


def _are_equal(A: Features | None, B: Features | None) -> bool:
    if A is None or B is None or type(A) is not type(B) or A.shape != B.shape:
        return A is B
    return not (A != B).sum()


def _node_invariants(edges: sparse.csr_array) -> Array:
    """Keys that tell most nodes apart: their numbers of short walks, and their heaviest edges."""
    linked = (edges != 0).astype(np.int64)  # in integers, where the order of a sum does not matter
    walks = [np.ones(edges.shape[0], np.int64)]
    for _ in range(4):
        walks.append(linked @ walks[-1])
    return np.column_stack([*walks[1:], edges.max(axis=1).toarray()])

"""What a learner stands on: the points, and a regularizer's matrix over them. No labels."""

from collections.abc import Callable, Hashable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MappingProxyType
from typing import Any, Literal

import numpy as np
from scipy import sparse

from lapweave._utils.caching import remember, shared
from lapweave._utils.errors import InputError
from lapweave._utils.memory import require_memory
from lapweave.core.options import Count, Options
from lapweave.core.registry import Part, keyword_options
from lapweave.numerics.arrays import Array, Features, Matrix, as_matrix, read_only
from lapweave.numerics.copies import Copies, shuffled_positions
from lapweave.numerics.definiteness import require_regularizer
from lapweave.numerics.distances import unit_length
from lapweave.numerics.lifting import STIFFNESS, lifted
from lapweave.numerics.neighbors.search import (
    APPROXIMATE_FROM,
    Neighbors,
    checked_k,
    is_approximate,
    search,
    search_within,
)

GRAPH_BYTES = 2**30

MatrixSource = Callable[[str, Options], Matrix | None]  # a `Graph.matrix`, by name and options


@dataclass(frozen=True, eq=False)
class Points:
    """The rows of a dataset, and all that methods derive from them without labels.

    Every split and setting shares one instance, so it is frozen and its arrays are read-only.
    """

    features: Features | None
    edges: sparse.csr_array | None = None  # a user's own graph
    views: dict[str, slice] = field(default_factory=dict)
    class_groups: Array | None = None  # made from hidden labels; see `marks`
    searched: dict[bool, Neighbors] = field(default_factory=dict)  # see `nearest_distinct`
    stored_matrix: MatrixSource = lambda name, options: None
    _graphs: dict[Hashable, "Graph"] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("features", "edges", "class_groups"):
            object.__setattr__(self, name, read_only(getattr(self, name)))

    def __len__(self) -> int:
        return int((self.X if self.edges is None else self.edges).shape[0])

    @property
    def X(self) -> Features:
        if self.features is None:
            raise InputError("this method needs features, and the data is only a graph")
        return self.features if isinstance(self.features, np.ndarray) else read_only(self.features)

    @property
    def marks(self) -> frozenset[str]:
        """How hidden labels reach whatever is built from these points."""
        return frozenset() if self.class_groups is None else frozenset(["leaks labels"])

    @cached_property
    def copies(self) -> Copies:
        """The rows that no method can tell apart, and the distinct rows' order by content.

        Rows in different `class_groups` are never copies, and neither are a given graph's nodes.
        """
        n = len(self)
        copies = Copies.by(np.zeros(n)) if self.features is None else Copies.of(self.features)
        if self.edges is not None:
            return copies.split_by(np.c_[_surroundings(self.edges), shuffled_positions(n)])
        return copies if self.class_groups is None else copies.split_by(self.class_groups)

    @cached_property
    def distinct(self) -> "Points":
        """Each distinct row once, in the order of `copies`."""
        rows = self.copies.first
        return Points(
            None if self.features is None else self.features[rows],
            None if self.edges is None else self.edges[rows][:, rows],
            self.views,
            None if self.class_groups is None else self.class_groups[rows],
        )

    @property
    def plain(self) -> "Points":
        """The features alone, without a given graph or class groups."""
        return self if self.edges is None and self.class_groups is None else self._plain

    @cached_property
    def _plain(self) -> "Points":
        return Points(self.X, searched=self.searched)

    @property
    def ranks(self) -> Array:
        """Each row's place in an order by content, for settling ties. Copies share a place."""
        return (self.plain if self.edges is None else self).copies.index

    @cached_property
    def nodes(self) -> Copies:
        """A neighbor graph's nodes: the distinct rows, or without copies the rows as they are."""
        return self.copies if self.copies.found else Copies.none(len(self))

    @cached_property
    def directions(self) -> "Points":
        return Points(unit_length(self.X), class_groups=self.class_groups)

    @shared(keep=64)
    def view(self, name: str) -> "Points":
        return Points(self.X[:, self.views[name]].copy(), class_groups=self.class_groups)

    def nearest(self, k: int | None, exact: bool = False) -> Neighbors:
        """Each row's nearest other rows, its own copies first."""
        found, nodes = self.nearest_distinct(k, exact), self.plain.nodes
        if not nodes.found:
            return found
        k = checked_k(k, len(self))
        return Neighbors(*nodes.neighbors_of_rows(found.indices, found.distances, k))

    def nearest_distinct(self, k: int | None, exact: bool = False) -> Neighbors:
        """Neighbors among `plain.nodes`: k each, or all the others if there are fewer.

        `searched` keeps the widest search, under whether it was approximate.
        """
        nodes, approximate = self.plain.nodes, self.is_approximate(exact)
        k = min(checked_k(k, len(self)), len(nodes) - 1)
        if approximate not in self.searched or self.searched[approximate].k < k:
            self.searched[approximate] = search(nodes.once(self.X), k, exact)
        return self.searched[approximate].first(k)

    def is_approximate(self, exact: bool) -> bool:
        """Whether the search among the distinct rows gives up exactness."""
        return is_approximate(self.features, exact) and len(self.plain.nodes) >= APPROXIMATE_FROM

    @shared()
    def neighbors(self, k: int | None, mutual: bool, within_groups: bool, exact: bool) -> Neighbors:
        if not within_groups:
            found = self.nearest_distinct(k, exact)
        elif self.class_groups is None:
            raise InputError("`within_groups` needs a dataset with `class_groups`")
        else:
            X, groups = self.nodes.once(self.X), self.nodes.once(self.class_groups)
            found = search_within(X, checked_k(k, len(self)), groups)
        found = replace(found, counts=self.nodes.counts if self.nodes.found else None)
        return found.mutual() if mutual else found

    def graph(
        self, regularizer: Part | None = None, options: Mapping[str, Any] | None = None
    ) -> "Graph":
        fixed = MappingProxyType(dict(options or {}))
        key = regularizer, repr(sorted(fixed.items()))
        return self.remembered(key, lambda: Graph(self, regularizer, fixed))

    def forget(self) -> None:
        """Points and graphs refer to each other, so their memory would wait for the collector."""
        self._graphs.clear()

    def remembered(self, key: Hashable, make: Callable[[], "Graph"]) -> "Graph":
        """Keep recent graphs, each of which may come to hold three dense matrices."""
        keep = min(max(GRAPH_BYTES // (24 * len(self) ** 2), 2), 32)
        return remember(self._graphs, key, make, keep)


@dataclass(frozen=True, eq=False)
class Graph:
    """`matrix` has a row for each of `nodes`, where copies count once; `L`, for each point."""

    points: Points
    regularizer: Part | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    edit: Matrix | None = None  # stands in for the regularizer's own matrix
    notes: dict[str, Any] = field(default_factory=dict)
    edit_nodes: Copies | None = None  # what the edit's rows stand for, if not for the points

    @property
    def X(self) -> Features:
        return self.points.X

    @property
    def L(self) -> Matrix:
        # A new sparse array each time, since assigning to its attributes cannot be forbidden.
        return read_only(self._lifted)

    @property
    def matrix(self) -> Matrix:
        return read_only(self._matrix)

    @cached_property
    def nodes(self) -> Copies:
        if self.edit is not None:
            return self.edit_nodes or Copies.none(len(self.points))
        assert self.regularizer is not None
        if _uses_edges(self.points, self.regularizer):
            return Copies.none(len(self.points))
        return _searched(self.points, self.options.get("within_groups", False)).nodes

    def matrix_on(self, nodes: Copies, stiffness: float = STIFFNESS) -> Matrix:
        """The matrix on nodes that tell apart at least the rows that its own do."""
        return lifted(self.matrix, self.nodes.index[nodes.first], stiffness)

    @cached_property
    def _lifted(self) -> Matrix:
        return lifted(self._matrix, self.nodes.index)

    @cached_property
    def _matrix(self) -> Matrix:
        if self.edit is not None:
            return read_only(self.edit)
        assert self.regularizer is not None
        stored = self.points.stored_matrix(self.regularizer.name, dict(self.options))
        L = _build(self.points, self.regularizer, **self.options) if stored is None else stored
        self.notes["trace"] = float(L.diagonal().sum())  # the objective of a p-Laplacian's descent
        return read_only(L)

    def edited(self, L: Matrix, **notes: Any) -> "Graph":
        """The graph with another n by n matrix."""
        L = as_matrix(L, "an edited matrix")
        if L.shape[0] != len(self.points):
            raise InputError(
                f"an edited matrix has {L.shape[0]} rows for {len(self.points)} points"
            )
        require_regularizer(L, "an edited matrix")
        return Graph(self.points, self.regularizer, self.options, L, notes)

    def edited_on(self, nodes: Copies, matrix: Matrix, **notes: Any) -> "Graph":
        """The graph with another matrix on `nodes`, which is known to be semi-definite."""
        return Graph(self.points, self.regularizer, self.options, matrix, notes, nodes)

    def remembered(self, key: Hashable, edit: Callable[[], "Graph"]) -> "Graph":
        """Share an edit, and what learners derive from it, among the splits that ask for it."""
        return self.points.remembered((self.regularizer, repr(self.options), key), edit)

    def varied(self, **options: Any) -> "Graph":
        """The unedited graph, with some of the regularizer's options changed."""
        return self.points.graph(self.regularizer, {**self.options, **options})

    def on(self, points: Points) -> "Graph":
        return points.graph(self.regularizer, self.options)


def _surroundings(edges: sparse.csr_array) -> Array:
    """What tells most nodes apart: their numbers of short walks, and their heaviest edges."""
    linked, walks = (edges != 0).astype(np.int64), [np.ones(edges.shape[0], np.int64)]
    for _ in range(4):
        walks.append(linked @ walks[-1])  # in integers, where the order of a sum does not matter
    return np.column_stack([*walks[1:], edges.max(axis=1).toarray()])


def _uses_edges(points: Points, regularizer: Part) -> bool:
    return points.edges is not None and regularizer.takes_graph


def _searched(points: Points, within_groups: bool) -> Points:
    """The points with no more than the search uses, so that nothing else tells copies apart."""
    return _grouped(points) if within_groups else points.plain


@shared()
def _grouped(points: Points) -> Points:
    return Points(points.X, class_groups=points.class_groups)


def _build(
    points: Points,
    regularizer: Part,
    *,
    k: Count | None = None,
    mutual: bool = False,
    metric: Literal["euclidean", "cosine"] = "euclidean",
    power: Count = 1,
    within_groups: bool = False,
    exact: bool = False,
    **own: Any,
) -> Matrix:
    if points.edges is not None and _uses_edges(points, regularizer):
        # In units of its heaviest edge, a given graph's weights are at most 1, as heat weights are.
        none, given = np.empty((len(points), 0)), points.edges / (points.edges.max() or 1)
        return _regularized(
            regularizer, points.features, Neighbors(none, none, given=given), power, own
        )
    rows = _searched(points, within_groups)
    points = rows.directions if metric == "cosine" else rows
    if len(points.nodes) == 1 < len(points):
        L = sparse.csr_array((1, 1))
    else:
        neighbors = points.neighbors(k, mutual, within_groups, exact)
        L = _regularized(regularizer, read_only(points.nodes.once(points.X)), neighbors, power, own)
    # Rows that differ can have one direction.
    return lifted(L, points.nodes.index[rows.nodes.first])


def _regularized(
    regularizer: Part, X: Features | None, neighbors: Neighbors, power: int, options: Options
) -> Matrix:
    what, n = f"the matrix of {regularizer.name}", len(neighbors.indices)
    L = as_matrix(regularizer.function(X, neighbors, **deepcopy(options)), what)
    if L.shape[0] != n:
        raise InputError(f"{what} has {L.shape[0]} rows for {n} points")
    if not regularizer.is_built_in:
        require_regularizer(L, what)
        L = L.copy()  # a plugin may keep its matrix, and change it for the next setting
    return L if power == 1 else _iterated(L, power)


def _iterated(L: Matrix, power: int) -> Matrix:
    n, product = L.shape[0], L
    for _ in range(power - 1):
        entries = min(n**2, product.size * L.size / n)
        require_memory(12 * entries, f"power {power} of a matrix on {n:,} points", "lower `power`")
        product = product @ L
    return (product + product.T) / 2


GRAPH_OPTIONS = keyword_options(_build)

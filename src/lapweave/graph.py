"""What a learner stands on: the points, and a regularizer's matrix over them. No labels."""

from collections.abc import Callable, Hashable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import Any, Literal

import numpy as np
from scipy import sparse

from lapweave.arrays import Array, Features, Matrix, as_matrix, is_symmetric, read_only
from lapweave.copies import Copies, shuffled_positions
from lapweave.distances import unit_length
from lapweave.errors import InputError
from lapweave.memory import require_memory
from lapweave.neighbors import Neighbors, checked_k, is_approximate, search, search_within
from lapweave.options import Count, Options
from lapweave.registry import Part, keyword_options
from lapweave.sharing import remember, shared

GRAPH_BYTES = 2**30

MatrixSource = Callable[[str, Options], Matrix | None]  # by regularizer and options


@dataclass(frozen=True, eq=False)
class Points:
    """The rows of a dataset, and all that methods derive from them without labels.

    Every split and setting shares one instance, so it is frozen and its arrays are read-only.
    """

    features: Features | None
    edges: sparse.csr_array | None = None  # a user's own graph
    views: dict[str, slice] = field(default_factory=dict)
    class_groups: Array | None = None  # made from hidden labels; see `marks`
    searched: dict[bool, Neighbors] = field(default_factory=dict)  # the widest, by approximation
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

    @cached_property
    def directions(self) -> "Points":
        return Points(unit_length(self.X), class_groups=self.class_groups)

    @shared(keep=64)
    def view(self, name: str) -> "Points":
        return Points(self.X[:, self.views[name]].copy(), class_groups=self.class_groups)

    def nearest(self, k: int | None, exact: bool = False) -> Neighbors:
        k, approximate = checked_k(k, len(self)), is_approximate(self.X, exact)
        if approximate not in self.searched or self.searched[approximate].k < k:
            self.searched[approximate] = search(self.X, k, exact)
        return self.searched[approximate].first(k)

    @shared()
    def neighbors(self, k: int | None, mutual: bool, within_groups: bool, exact: bool) -> Neighbors:
        if not within_groups:
            found = self.nearest(k, exact)
        elif self.class_groups is None:
            raise InputError("`within_groups` needs a dataset with `class_groups`")
        else:
            found = search_within(self.X, checked_k(k, len(self)), self.class_groups)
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
    points: Points
    regularizer: Part | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    edit: Matrix | None = None  # stands in for the regularizer's own matrix
    notes: dict[str, Any] = field(default_factory=dict)

    @property
    def X(self) -> Features:
        return self.points.X

    @property
    def L(self) -> Matrix:
        # A new sparse array each time, since assigning to its attributes cannot be forbidden.
        return read_only(self._matrix)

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
        return Graph(self.points, self.regularizer, self.options, L, notes)

    def remembered(self, key: Hashable, edit: Callable[[], "Graph"]) -> "Graph":
        """Share an edit, and what learners derive from it, among the splits that ask for it."""
        return self.points.remembered((self.regularizer, repr(self.options), key), edit)

    def varied(self, **options: Any) -> "Graph":
        """The unedited graph, with some of the regularizer's options changed."""
        return self.points.graph(self.regularizer, {**self.options, **options})

    def on(self, points: Points) -> "Graph":
        return points.graph(self.regularizer, self.options)


def _surroundings(edges: sparse.csr_array) -> Array:
    """Each node's numbers of walks of one to four steps, which tell most nodes apart."""
    linked, walks = (edges != 0).astype(np.int64), [np.ones(edges.shape[0], np.int64)]
    for _ in range(4):
        walks.append(linked @ walks[-1])  # in integers, where the order of a sum does not matter
    return np.column_stack(walks[1:])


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
    if points.edges is not None and regularizer.takes_graph:
        none = np.empty((len(points), 0))
        X, neighbors = points.features, Neighbors(none, none, given=points.edges)
    else:
        points = points.directions if metric == "cosine" else points
        X, neighbors = points.X, points.neighbors(k, mutual, within_groups, exact)
    what = f"the matrix of {regularizer.name}"
    L = as_matrix(regularizer.function(X, neighbors, **deepcopy(own)), what)
    if L.shape[0] != len(points):
        raise InputError(f"{what} has {L.shape[0]} rows for {len(points)} points")
    if not regularizer.is_built_in:
        if not is_symmetric(L):
            raise InputError(f"{what} is not symmetric")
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

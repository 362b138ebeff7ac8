"""The graph that a learner is given: points, and a regularizer's matrix over them."""

from collections.abc import Callable, Hashable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import Any, Literal

import numpy as np
from scipy import sparse

from lapweave._utils.caching import remember
from lapweave._utils.memory import require_memory
from lapweave.core.namespaces import keyword_options
from lapweave.core.options import Count, Notes, Options
from lapweave.core.points import Points
from lapweave.core.registry import Part
from lapweave.numerics.arrays import Features, Matrix, as_matrix, read_only
from lapweave.numerics.copies import Copies, expand_to_copies
from lapweave.numerics.definiteness import require_regularizer
from lapweave.numerics.neighbors.search import Neighbors

CACHE_BYTES = 2**30


@dataclass(frozen=True, eq=False)
class Graph:
    """Points and a regularizer's matrix over them: what a learner or a modifier is given.

    The graph is held as its matrix `L`, not as a list of edges. For the regularizer `lap`, L is the
    Laplacian D - W, so the edge weights are the negated entries off its diagonal. The matrix is
    built on first use. A graph holds no labels, and its arrays are read-only.

    Attributes
    ----------
    X : ndarray or csr_array of shape (n, d)
        The features. Asking for them is an error if the data is only a graph.
    L : csr_array or ndarray of shape (n, n)
        The regularizer's matrix, symmetric and positive semi-definite. Scores f cost fᵀLf.
    nodes : Copies
        The m distinct rows. Point i belongs to node `nodes.index[i]`.
    matrix : csr_array or ndarray of shape (m, m)
        The matrix on the nodes, which the built-in learners use. It is `L` if no row repeats.
    points : Points
        The rows, with their neighbor search.
    options : mapping, default {}
        The options of the regularizer and of the neighbor search.
    notes : dict, default {}
        Values that are recorded with the results of every fit on this graph.

    Examples
    --------
    >>> import numpy as np
    >>> from lapweave.core.graph import Graph
    >>> from lapweave.core.points import Points
    >>> from lapweave.core.registry import find
    >>> points = Points(np.array([[0.0], [1.0], [2.0]]))
    >>> graph = Graph.of(points, find("lap"), {"k": 1})
    >>> graph.X.shape
    (3, 1)
    >>> graph.L.toarray().round(2)
    array([[ 0.37, -0.37,  0.  ],
           [-0.37,  0.74, -0.37],
           [ 0.  , -0.37,  0.37]])
    >>> graph.edited(2 * graph.L).L.diagonal().round(2)
    array([0.74, 1.47, 0.74])
    """

    points: Points
    regularizer: Part | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    edit: Matrix | None = None  # a modifier's matrix, which replaces the regularizer's
    notes: Notes = field(default_factory=dict)
    edit_nodes: Copies | None = None  # what the edit's rows stand for, if not for the points

    @classmethod
    def of(cls, points: Points, regularizer: Part | None, options: Mapping[str, Any]) -> "Graph":
        """The graph with these options, shared with all recent callers that asked for the same."""
        fixed = MappingProxyType(dict(options))
        key = regularizer, repr(sorted(fixed.items()))
        return _cached(points, key, lambda: cls(points, regularizer, fixed))

    @property
    def X(self) -> Features:
        return self.points.X

    @property
    def L(self) -> Matrix:
        # A new sparse array each time, since assigning to its attributes cannot be forbidden.
        return read_only(self._expanded)

    @property
    def matrix(self) -> Matrix:
        return read_only(self._matrix)

    @cached_property
    def nodes(self) -> Copies:
        if self.edit is not None or _given_edges(self.points, self.regularizer) is not None:
            return self.edit_nodes or Copies.none(len(self.points))
        rows = self.points.grouped if self.options.get("within_groups") else self.points.plain
        return rows.nodes

    @cached_property
    def _expanded(self) -> Matrix:
        return expand_to_copies(self._matrix, self.nodes.index)

    @cached_property
    def _matrix(self) -> Matrix:
        if self.edit is not None:
            return read_only(self.edit)
        assert self.regularizer is not None
        stored = self.points.stored_matrix(self.regularizer.name, dict(self.options))
        L = _build(self.points, self.regularizer, **self.options) if stored is None else stored
        self.notes["trace"] = float(L.diagonal().sum())  # the objective of a p-Laplacian's descent
        return read_only(L)

    def edited(self, L: Matrix, **notes: float | str) -> "Graph":
        """Return a graph on the same points with another matrix. A modifier returns this.

        Parameters
        ----------
        L : sparse array or ndarray of shape (n, n)
            It must be symmetric and positive semi-definite, which is checked.
        **notes
            Values to record with the results.
        """
        L = as_matrix(L, "an edited matrix", len(self.points))
        require_regularizer(L, "an edited matrix")
        return Graph(self.points, self.regularizer, self.options, L, notes)

    def edited_on(self, nodes: Copies, matrix: Matrix, **notes: float | str) -> "Graph":
        """Like `edited`, for a matrix on `nodes` that needs no check."""
        return Graph(self.points, self.regularizer, self.options, matrix, notes, nodes)

    def cached_edit(self, key: Hashable, edit: Callable[[], "Graph"]) -> "Graph":
        """Call `edit` once per key, so that splits share it and what learners derive from it."""
        return _cached(self.points, (self.regularizer, repr(self.options), key), edit)

    def varied(self, **options: Any) -> "Graph":
        """The unedited graph, with some of the regularizer's options changed."""
        return Graph.of(self.points, self.regularizer, {**self.options, **options})

    def on(self, points: Points) -> "Graph":
        """The unedited graph that the same regularizer and options give on other points."""
        return Graph.of(points, self.regularizer, self.options)


def _cached(points: Points, key: Hashable, make: Callable[[], Graph]) -> Graph:
    # Each graph may come to hold three dense matrices.
    keep = min(max(CACHE_BYTES // (24 * len(points) ** 2), 2), 32)
    return remember(points._graphs, key, make, keep)


def _given_edges(points: Points, regularizer: Part | None) -> sparse.csr_array | None:
    return points.edges if regularizer and regularizer.takes_graph else None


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
    """The matrix on the graph's nodes. The keywords are the options that every regularizer has."""
    if (edges := _given_edges(points, regularizer)) is not None:
        # In units of its heaviest edge, a given graph's weights are at most 1, as heat weights are.
        none = np.empty((len(points), 0))
        neighbors = Neighbors(none, none, given=edges / (edges.max() or 1))
        return _call(regularizer, points.features, neighbors, power, own)
    # Only what the search uses may tell copies apart.
    rows = points.grouped if within_groups else points.plain
    points = rows.directions if metric == "cosine" else rows
    if len(points.nodes) == 1 < len(points):
        L = sparse.csr_array((1, 1))
    else:
        neighbors = points.neighbors(k, mutual, within_groups, exact)
        L = _call(regularizer, read_only(points.nodes.once(points.X)), neighbors, power, own)
    # Distinct rows can have the same direction, and so be copies under the cosine metric.
    return expand_to_copies(L, points.nodes.index[rows.nodes.first])


def _call(
    regularizer: Part, X: Features | None, neighbors: Neighbors, power: int, options: Options
) -> Matrix:
    what = f"the matrix of {regularizer.name}"
    L = regularizer.function(X, neighbors, **deepcopy(options))
    L = as_matrix(L, what, len(neighbors.indices))
    if not regularizer.is_built_in:
        require_regularizer(L, what)
        L = L.copy()  # a plugin may keep its matrix, and change it for the next setting
    return L if power == 1 else _matrix_power(L, power)


def _matrix_power(L: Matrix, power: int) -> Matrix:
    """The iterated Laplacian (Zhou and Belkin 2011)."""
    n = L.shape[0]
    product = L
    for _ in range(power - 1):
        entries = min(n**2, product.size * L.size / n)
        require_memory(12 * entries, f"power {power} of a matrix on {n:,} points", "lower `power`")
        product = product @ L
    return (product + product.T) / 2


GRAPH_OPTIONS = keyword_options(_build)

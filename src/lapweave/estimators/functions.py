"""The three stages of a method as plain functions on arrays."""

from typing import Any

import numpy as np

from lapweave._utils.errors import InputError
from lapweave.core.fit import decide
from lapweave.core.graph import Graph, Points
from lapweave.core.method import Method
from lapweave.core.option_checks import checked
from lapweave.core.registry import find
from lapweave.numerics.arrays import (
    UNLABELED,
    Array,
    Labels,
    Matrix,
    as_edge_weights,
    as_features,
    as_matrix,
)
from lapweave.numerics.definiteness import require_regularizer
from lapweave.numerics.neighbors.search import checked_k, search


def nearest_neighbors(X: Any, k: int | None = None, *, exact: bool = True) -> tuple[Array, Array]:
    """Return the indices of each row's k nearest other rows, and their squared distances.

    Of equally near rows the lexicographically first comes first, and copies of a row take turns.
    With `exact=False`, a search of 100,000 rows or more is approximate.
    """
    X = as_features(X)
    found = search(X, checked_k(k, X.shape[0]), exact)
    return found.indices, found.distances


def build_matrix(regularizer: str, X: Any = None, *, graph: Any = None, **options: Any) -> Matrix:
    """Return a regularizer's n by n matrix, from features or from the edge weights `graph`.

    Those are first divided by the largest of them, so that their units do not matter.
    """
    if find(regularizer).kind != "regularizer":
        raise InputError(f"{regularizer} is a {find(regularizer).kind}, and builds no matrix")
    method = Method.named(regularizer)
    points = as_points(X, graph, method)
    return method.graph(points, checked(options, method.graph_options)).L


def transduce(L: Any, y: Any, *, label_weight: float = 1e4) -> Labels:
    """Spread labels under the matrix L. `y` is (n,) or (splits, n), with -1 for unlabeled.

    Returns labels of the same shape, with -1 where no label reaches.
    """
    L, y = as_matrix(L, "L"), np.asarray(y)
    require_regularizer(L, "L")
    if y.ndim not in (1, 2) or y.shape[-1] != L.shape[0]:
        raise InputError(f"y must be ({L.shape[0]},) or (splits, {L.shape[0]}); got {y.shape}")
    if y.dtype.kind not in "iuf" or (y.dtype.kind == "f" and (y % 1).any()) or y.min() < UNLABELED:
        raise InputError("y must hold whole numbers: classes from 0, and -1 for unlabeled points")
    method = Method.named("harmonic")
    options = checked({"label_weight": label_weight}, method.options)
    graph = Graph(Points(None, edges=L), edit=L)
    fits = method.learn(graph, np.atleast_2d(y).astype(np.intp), options)
    return np.reshape([decide(fit.scores, fit.classes) for fit in fits], y.shape)


def as_points(X: Any, graph: Any = None, method: Method | None = None) -> Points:
    if graph is not None and method and method.regularizer and not method.regularizer.takes_graph:
        name = method.regularizer.name
        raise InputError(f"{name} is built from features, not from a graph; use lap, nlap or plap")
    if X is None and graph is None:
        raise InputError("give features, or a graph")
    features = None if X is None else as_features(X)
    edges = None if graph is None else as_edge_weights(graph)
    if features is not None and edges is not None and features.shape[0] != edges.shape[0]:
        raise InputError(f"the graph has {edges.shape[0]} nodes for {features.shape[0]} rows")
    return Points(features, edges)

"""The three stages of a method (neighbors, regularizer, learner) as plain functions on arrays."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from lapweave._utils.errors import InputError
from lapweave.core.fit import decide
from lapweave.core.graph import Graph
from lapweave.core.method import Method
from lapweave.core.option_checks import checked
from lapweave.core.points import Points
from lapweave.core.registry import find
from lapweave.numerics.arrays import Array, Labels, Matrix, as_edge_weights, as_features, as_matrix
from lapweave.numerics.definiteness import require_regularizer
from lapweave.numerics.neighbors.search import checked_k, search

MatrixLike: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix


def nearest_neighbors(
    X: MatrixLike, k: int | None = None, *, exact: bool = True
) -> tuple[Array, Array]:
    """Find each row's k nearest other rows, by Euclidean distance.

    Ties go to the row whose values sort first, so the result does not depend on the order of
    distinct rows. Identical rows take turns as neighbors.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
    k : int, default=None
        Neighbors per row. None means 10, or fewer on tiny data.
    exact : bool, default=True
        If False, a search of 100,000 rows or more is approximate, and faster.

    Returns
    -------
    indices : ndarray of shape (n_samples, k)
        The neighbors' row positions, nearest first.
    squared_distances : ndarray of shape (n_samples, k)

    Examples
    --------
    >>> from lapweave import nearest_neighbors
    >>> indices, squared_distances = nearest_neighbors([[0], [1], [3]], k=1)
    >>> indices.tolist(), squared_distances.tolist()
    ([[1], [0], [1]], [[1.0], [1.0], [4.0]])
    """
    features = as_features(X)
    found = search(features, checked_k(k, features.shape[0]), exact)
    return found.indices, found.distances


def build_matrix(
    regularizer: str,
    X: MatrixLike | None = None,
    *,
    graph: MatrixLike | None = None,
    **options: Any,
) -> Matrix:
    """Build a regularizer's matrix L, for which ``f @ L @ f`` is small if the scores f are smooth.

    Parameters
    ----------
    regularizer : str
        Any that `lapweave list` shows, such as "lap" or "tcpa".
    X : array-like or sparse matrix of shape (n_samples, n_features), default=None
        The features. They may be left out if `graph` is given.
    graph : array-like or sparse matrix of shape (n_samples, n_samples), default=None
        Edge weights to use in place of a neighbor search, for the regularizers that can. They are
        divided by the largest weight, so their unit does not matter.
    **options
        `k` and the regularizer's other options, which `lapweave list` shows.

    Returns
    -------
    scipy.sparse.csr_array or ndarray of shape (n_samples, n_samples)
        A symmetric, positive semi-definite, read-only matrix.

    Examples
    --------
    >>> from lapweave import build_matrix
    >>> build_matrix("lap", graph=[[0, 1, 0], [1, 0, 1], [0, 1, 0]]).toarray().tolist()
    [[1.0, -1.0, 0.0], [-1.0, 2.0, -1.0], [0.0, -1.0, 1.0]]
    >>> build_matrix("tcpa", [[0], [1], [3], [7]], k=2).shape
    (4, 4)
    """
    if find(regularizer).kind != "regularizer":
        raise InputError(f"{regularizer} is a {find(regularizer).kind}, and builds no matrix")
    method = Method.named(regularizer)
    points = as_points(X, graph, method)
    return method.graph(points, checked(options, method.graph_options)).L


def transduce(L: MatrixLike, y: ArrayLike, *, label_weight: float = 1e4) -> Labels:
    """Propagate labels under a regularizer's matrix.

    It solves ``(L + U) F = U Q``, where Q holds the one-hot labels and the diagonal matrix U
    weights the labeled rows, and gives each row the class of its highest score.

    Parameters
    ----------
    L : array-like or sparse matrix of shape (n_samples, n_samples)
        A symmetric, positive semi-definite matrix, such as one from `build_matrix`.
    y : array-like of int, of shape (n_samples,) or (n_splits, n_samples)
        Classes from 0, and -1 for unlabeled rows. Each split is a separate problem.
    label_weight : float, default=1e4
        How closely the scores must fit the given labels.

    Returns
    -------
    ndarray of int, of the same shape as `y`
        The predicted classes, with -1 for a row that no label reaches.

    Examples
    --------
    >>> from lapweave import build_matrix, transduce
    >>> L = build_matrix("lap", [[0], [1], [10], [11], [20], [21]], k=1)
    >>> transduce(L, [0, -1, 1, -1, -1, -1]).tolist()
    [0, 0, 1, 1, -1, -1]
    """
    L = as_matrix(L, "L")
    y = np.asarray(y)
    require_regularizer(L, "L")
    if y.ndim not in (1, 2) or y.shape[-1] != L.shape[0]:
        raise InputError(f"y must be ({L.shape[0]},) or (splits, {L.shape[0]}); got {y.shape}")
    if y.dtype.kind not in "iuf" or (y.dtype.kind == "f" and (y % 1).any()) or y.min() < -1:
        raise InputError("y must hold whole numbers: classes from 0, and -1 for unlabeled points")
    method = Method.named("harmonic")
    options = checked({"label_weight": label_weight}, method.options)
    graph = Graph(Points(None, edges=L), edit=L)
    fits = method.learn(graph, np.atleast_2d(y).astype(np.intp), options)
    return np.reshape([decide(fit.scores, fit.classes) for fit in fits], y.shape)


def as_points(X: Any, graph: Any = None, method: Method | None = None) -> Points:
    """Check a user's features and graph, and that `method` can use the graph."""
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

"""Choosing rows to label, with or without a label so far."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lapweave.core.query import DEFAULT_ACQUISITION, ask
from lapweave.estimators.auto import AutoClassifier
from lapweave.estimators.base import as_labels, number_classes
from lapweave.estimators.functions import MatrixLike
from lapweave.numerics.arrays import UNLABELED, Array


def suggest(
    X: MatrixLike | None,
    y: ArrayLike | None = None,
    n: int = 10,
    graph: MatrixLike | None = None,
    *,
    acquisition: str = DEFAULT_ACQUISITION,
    columns: dict[Any, str] | None = None,
    encoder: str | None = None,
) -> Array:
    """Choose the rows to label next. No row needs a label yet.

    Once two classes have a label, this is `AutoClassifier().fit(X, y, graph).suggest(n)`.

    Parameters
    ----------
    X : array-like, data frame or sparse matrix of shape (n_samples, n_features), or None
        The features. They may be None if `graph` is given.
    y : array-like of shape (n_samples,), default=None
        The labels so far, in the rows' order. -1, None, NaN or a blank marks a row as unlabeled.
    n : int, default=10
        How many rows. If fewer are unlabeled, all of those are returned.
    graph : array-like or sparse matrix of shape (n_samples, n_samples), default=None
        Non-negative edge weights to use in place of a neighbor search.
    acquisition : str, default="default"
        The rule that chooses: any that `lapweave list` shows.
    columns, encoder
        How a data frame's columns and free text are read, as in `AutoClassifier`.

    Returns
    -------
    ndarray of int, of shape (n,)
        The positions of unlabeled rows, the most useful first. For a data frame, use `iloc`.

    Examples
    --------
    >>> from lapweave import suggest
    >>> X = [[10 * group + x / 20] for group in range(3) for x in range(20)]
    >>> sorted((suggest(X, n=3) // 20).tolist())
    [0, 1, 2]
    >>> y = ["a"] + [None] * 58 + ["b"]
    >>> (suggest(X, y, n=1) // 20).tolist()
    [1]
    """
    # With a warm start, the choice reuses the fit's graphs.
    model = AutoClassifier(columns=columns, encoder=encoder, warm_start=True)
    if y is None:
        points = model._read(X, graph, None, None)
        return ask(acquisition, points, np.full(len(points), UNLABELED), None, n)
    labels = as_labels(y)
    codes, classes = number_classes(labels)
    if len(classes) < 2:
        return ask(acquisition, model._read(X, graph, None, labels), codes, None, n)
    return model.fit(X, y, graph).suggest(n, acquisition=acquisition)

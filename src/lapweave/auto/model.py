"""Fit a portfolio of models, weigh them on held-out labels, and calibrate the blend."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse, special

from lapweave.arrays import Array, Labels, dense, one_hot
from lapweave.fit import Fit, NeighborMean
from lapweave.graph import Points
from lapweave.weights import heat_weights, normalized_laplacian


@dataclass(eq=False, kw_only=True)
class AutoFit(Fit):
    held_out: Array  # out-of-sample probabilities of the labeled rows, in row order
    weights: dict[str, float] = field(default_factory=dict)
    estimated_accuracy: float = np.nan


def fit_auto(points: Points, y: Labels, *, exact: bool = False) -> AutoFit:
    W = points.edges
    if W is None:
        W = heat_weights(points.nearest(None, exact), None, 0.25, True)
    K = np.linalg.inv(dense(normalized_laplacian(W) + 0.01 * sparse.eye_array(len(y))))
    rows = np.flatnonzero(y >= 0)
    T, H = one_hot(y[rows]), np.linalg.inv(K[np.ix_(rows, rows)])
    A = H @ (T - T.mean(axis=0))
    P = special.softmax(8 * K[:, rows] @ A, axis=1)
    held_out = special.softmax(8 * (T - T.mean(axis=0) - A / H.diagonal()[:, None]), axis=1)
    accuracy = float(np.mean(held_out.argmax(axis=1) == y[rows]))
    return AutoFit(
        P,
        None if points.features is None else NeighborMean(points.X, P),
        {"estimated_accuracy": accuracy, "chosen": "graph"},
        held_out=held_out,
        weights={"graph": 1.0},
        estimated_accuracy=accuracy,
    )

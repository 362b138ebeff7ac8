"""Low density separation (Chapelle and Zien 2005)."""

from typing import Annotated

import numpy as np
from annotated_types import Ge
from scipy.optimize import minimize

from lapweave.arrays import Array, Labels, one_hot
from lapweave.baselines._path_embedding import path_embedding
from lapweave.graph import Graph
from lapweave.options import Count, Positive
from lapweave.registry import learner

STAGES = 10


@learner("graph_tsvm", matrix="unused")
def graph_transductive_svm(
    graph: Graph,
    y: Labels,
    *,
    rho: Annotated[float, Ge(0)] = 4.0,
    C: Positive | None = None,
    C_scale: Positive = 1.0,
    k: Count | None = None,
) -> Array:
    """Separate the classes through regions of low density, in an embedding of path distances.

    `rho` runs from plain path length (0) to the longest step on the path (.inf). Paths use the full
    graph, or given `k` the neighbor graph.
    """
    Z, labeled = path_embedding(graph.points, rho, k), y >= 0
    C = C_scale * (1 / (Z.var(axis=0).sum() or 1) if C is None else C)
    T = 2 * one_hot(y[labeled]) - 1
    # The balance constraint: centered on the unlabeled points, their mean score is the intercept.
    Z = Z - (Z if labeled.all() else Z[~labeled]).mean(axis=0)
    Z_labeled, Z_unlabeled = Z[labeled], Z[~labeled]
    W = np.zeros((Z.shape[1], T.shape[1]))
    for C_star in C * 2.0 ** np.arange(1 - STAGES, 1):
        # The columns are nearly orthogonal, so scaling them evens out the curvature.
        curvature = 1 + C * (Z_labeled**2).sum(axis=0) + C_star * (Z_unlabeled**2).sum(axis=0)
        scale = curvature[:, None] ** -0.5

        def scaled(v: Array, scale: Array = scale, C_star: float = C_star) -> tuple[float, Array]:
            W = scale * v.reshape(len(scale), -1)
            value, gradient = objective(W, Z_labeled, T, Z_unlabeled, C, C_star)
            return value / C, (scale * gradient).ravel() / C

        options = {"ftol": 1e-6, "gtol": 0, "maxcor": 5}
        found = minimize(scaled, (W / scale).ravel(), jac=True, method="L-BFGS-B", options=options)
        W = scale * found.x.reshape(W.shape)
    return Z @ W + T.mean(axis=0)


def objective(
    W: Array, Z_labeled: Array, T: Array, Z_unlabeled: Array, C: float, C_star: float
) -> tuple[float, Array]:
    """½‖w‖² + C Σ max(0, 1 - yf)² + C* Σ exp(-3f²), summed over the classes, and its gradient."""
    b = T.mean(axis=0)
    slack = np.maximum(0, 1 - T * (Z_labeled @ W + b))
    f = Z_unlabeled @ W + b
    closeness = np.exp(-3 * f**2)
    value = np.vdot(W, W) / 2 + C * np.vdot(slack, slack) + C_star * closeness.sum()
    gradient = (
        W - 2 * C * (Z_labeled.T @ (T * slack)) - 6 * C_star * (Z_unlabeled.T @ (f * closeness))
    )
    return float(value), gradient

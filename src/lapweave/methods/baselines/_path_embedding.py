"""Multidimensional scaling of ρ-path distances (Chapelle and Zien 2005).

In these coordinates, points are near if a path of short steps joins them.
"""

import numpy as np
from scipy import linalg
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from lapweave._utils.caching import shared
from lapweave._utils.errors import InputError
from lapweave._utils.memory import require_memory
from lapweave.core.points import Points
from lapweave.numerics.arrays import Array
from lapweave.numerics.compiling import compiled
from lapweave.numerics.distances import squared_distances

PIVOTS = 32


@shared(keep=8)
def path_embedding(points: Points, rho: float, k: int | None) -> Array:
    return classical_scaling(path_distances(points, rho, k) ** 2)


def path_distances(points: Points, rho: float, k: int | None) -> Array:
    """log(1 + the shortest path under edge lengths e^(ρd) - 1) / ρ, for d in units of its mean."""
    n = len(points)
    require_memory(48 * n**2, f"path distances among {n:,} points", "use a graph method instead")
    D = np.sqrt(squared_distances(points.X, points.X))
    np.fill_diagonal(D, 0)
    D /= D.sum() / (n * (n - 1)) or 1
    if k is not None:
        nodes = points.plain.nodes  # copies of a row are one node
        edge = np.eye(len(nodes), dtype=bool)
        np.put_along_axis(edge, points.nearest_distinct(k).indices, True, axis=1)
        D[~(edge | edge.T)[np.ix_(nodes.index, nodes.index)]] = np.inf
    if np.isinf(rho):
        # The minimax edge is the height at which single linkage joins two points.
        far = 2 * D[np.isfinite(D)].max() + 1
        tree = hierarchy.linkage(squareform(np.minimum(D, far), checks=False), "single")
        D = squareform(hierarchy.cophenet(tree))
        D[far <= D] = np.inf
    elif rho == 0:
        D = D if k is None else _shortest_paths(D)
    else:
        tree = hierarchy.linkage(squareform(np.nan_to_num(D, posinf=0), checks=False))
        if rho * tree[-1, 2] > 700:  # the longest step that any path needs
            raise InputError(f"rho={rho} overflows on this data; use .inf, which is its limit")
        with np.errstate(over="ignore"):  # no shortest path takes such an edge
            D = np.log1p(_shortest_paths(np.expm1(rho * D))) / rho
    return np.where(np.isfinite(D), D, 2 * D[np.isfinite(D)].max())


def classical_scaling(D2: Array) -> Array:
    """Keep 90% of the positive spectrum, and every eigenvalue above a tenth of the largest."""
    means = D2.mean(axis=0)
    values, V = linalg.eigh((means + means[:, None] - means.mean() - D2) / 2, driver="evd")
    values, V = np.maximum(values[::-1], 0), V[:, ::-1]
    enough = np.searchsorted(np.cumsum(values), 0.9 * values.sum())
    # Cutting inside a repeated eigenvalue would keep an arbitrary part of its space.
    count = np.sum(values >= min(values[enough] * (1 - 1e-9), values[0] / 10))
    return np.ascontiguousarray(V[:, :count] * np.sqrt(values[:count]))


@compiled(fastmath={"nnan", "nsz"})
def _shortest_paths(D: Array) -> Array:
    """Floyd and Warshall's method, a few pivots at a time so that their rows stay in cache."""
    n = len(D)
    for first in range(0, n, PIVOTS):
        last = min(first + PIVOTS, n)
        for pivot in range(first, last):
            for i in range(first, last):
                _relax(D[i], D[pivot], D[i, pivot])
        for i in range(n):
            for pivot in range(first, last):
                _relax(D[i], D[pivot], D[i, pivot])
    return D


@compiled(inline="always")
def _relax(row: Array, onward: Array, step: float) -> None:
    for j in range(len(row)):
        row[j] = min(row[j], step + onward[j])

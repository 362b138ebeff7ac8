"""The coarse levels of an additive multilevel preconditioner, which all splits share.

A Gauss-Seidel sweep evens out the scores of neighbors, but is slow to move a whole group of nodes.
So each aggregate of the hierarchy also gets a Jacobi step of its own, and the last level an exact
solve. The corrections of all levels are summed (Bramble, Pasciak and Xu 1990).
"""

from typing import Any, NamedTuple

import numpy as np

from lapweave.numerics.arrays import Array
from lapweave.numerics.compiling import inlined
from lapweave.numerics.simd import load, splat_like, store
from lapweave.numerics.solvers.aggregation import Hierarchy

DAMPING = 0.3  # of each level's Jacobi step, since neighboring levels correct much the same error


class CoarseLevels(NamedTuple):
    """The aggregates of all levels in one list, finest first."""

    aggregate: Array  # of each row
    weights: Array  # of each row in its aggregate's sum
    parents: Array  # of each aggregate below the last level
    scales: Array  # each aggregate's step per unit of residual; unused on the last level
    inverse: Array  # of the last level's matrix

    @classmethod
    def none(cls) -> "CoarseLevels":
        places, values = np.zeros(0, np.uint32), np.zeros(0, np.float32)
        return cls(places, values, places, values, values.reshape(0, 0))


def coarse_levels(hierarchy: Hierarchy, weights: Array, u: Array) -> CoarseLevels:
    """The levels for L + diag(u). Both arrays follow the hierarchy's order."""
    u = u * hierarchy.smooth[hierarchy.order] ** 2
    scales = []
    for parent, diagonal in zip(hierarchy.parents, hierarchy.diagonals, strict=True):
        u = np.bincount(parent, u) + 1e-30
        scales.append(DAMPING / (diagonal + u))
    starts = np.cumsum([0, *map(len, scales[:-1])])
    places = np.concatenate([*map(np.add, hierarchy.parents, starts)]).astype(np.uint32)
    inverse = np.linalg.inv(hierarchy.top + np.diag(u))
    n = len(weights)
    return CoarseLevels(
        places[:n],
        weights.astype(np.float32),
        places[n:],
        np.concatenate(scales).astype(np.float32),
        inverse.astype(np.float32),
    )


@inlined
def restrict(levels: CoarseLevels, sums: Array, row: int, residual: Any) -> None:
    """Add a row's residual to the sum of its aggregate."""
    at = levels.aggregate[row]
    store(sums, at, load(sums, at) + splat_like(sums, levels.weights[row]) * residual)


@inlined
def prolong(levels: CoarseLevels, corrections: Array, row: int) -> Any:
    """A row's part of its aggregate's correction."""
    return splat_like(corrections, levels.weights[row]) * load(corrections, levels.aggregate[row])


@inlined
def correct(levels: CoarseLevels, sums: Array, corrections: Array) -> Any:
    """From the first level's `sums` of residuals to its `corrections`; return their product."""
    _, _, parents, scales, inverse = levels
    top = len(parents)
    for i in range(top):
        store(sums, parents[i], load(sums, parents[i]) + load(sums, i))
    product = splat_like(sums, 0)
    for i in range(len(inverse)):
        correction = splat_like(sums, 0)
        for j in range(len(inverse)):
            correction += splat_like(sums, inverse[i, j]) * load(sums, top + j)
        store(corrections, top + i, correction)
        product += correction * load(sums, top + i)
    for i in range(top - 1, -1, -1):
        correction = splat_like(sums, scales[i]) * load(sums, i)
        store(corrections, i, correction + load(corrections, parents[i]))
        product += correction * load(sums, i)
    return product

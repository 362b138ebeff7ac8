"""Preparing a system for the iteration: its order, its triangles and its coarse levels."""

import numpy as np

from lapweave._utils.caching import shared
from lapweave.numerics.arrays import Array
from lapweave.numerics.solvers.aggregation import Hierarchy, coarsen
from lapweave.numerics.solvers.multilevel import CoarseLevels, coarse_levels
from lapweave.numerics.solvers.simd_columns import PackedSystem
from lapweave.numerics.solvers.system import Sources, System
from lapweave.numerics.solvers.triangles import Triangles, product

LARGE = 10_000  # rows, from which a graph needs an order that keeps neighbors close in memory
# With more of a small graph's rows labeled, every row is near a label and needs no coarse level.
FEW_LABELED = 0.08


def pack(system: System, B: Sources) -> PackedSystem:
    n = len(system)
    # Sources without a label weight do not hold their rows in place, however many they are.
    held = np.count_nonzero(B.lookup >= 0) / B.lookup.size if B.label_weight else 0
    is_multilevel = bool(n >= LARGE or held < FEW_LABELED)
    order, double, single = _reordered(system, is_multilevel)
    place = np.empty(n, np.uint32)
    place[order] = np.arange(n)
    lookup = np.ascontiguousarray(B.lookup.take(order, axis=0), np.int32)
    diagonals = system.diagonal[order, None] + [system.ridge, B.label_weight or system.ridge]
    with np.errstate(over="ignore", divide="ignore"):  # such a system will not converge
        reciprocals = (1 / diagonals).astype(np.float32)
        coupling = float(np.max(diagonals[:, 0] / diagonals[:, 1]))
        coarse = _coarse_levels(system, B, lookup) if is_multilevel else CoarseLevels.none()
    return PackedSystem(place, lookup, single, double, diagonals, reciprocals, coupling, coarse)


@shared(keep=2)
def _reordered(system: System, is_multilevel: bool) -> tuple[Array, Triangles, Triangles]:
    order = _hierarchy(system).order if is_multilevel else np.arange(len(system))
    triangles = Triangles.of(system.csr, order)
    return order, triangles, triangles.in_single_precision()


@shared()
def _hierarchy(system: System) -> Hierarchy:
    return coarsen(system.csr)


@shared()
def _weights(system: System) -> Array:
    """(D + Tᵀ) times the smooth vector.

    The backward sweep undoes that product. Applied to one aggregate's part of it, the sweep gives
    a piece of the smooth vector with soft edges, as in smoothed aggregation.
    """
    order, triangles, _ = _reordered(system, True)
    smooth = _hierarchy(system).smooth[order]
    return system.diagonal[order] * smooth + product(triangles.upper, smooth)


def _coarse_levels(system: System, B: Sources, lookup: Array) -> CoarseLevels:
    hierarchy = _hierarchy(system)
    diagonal = system.diagonal[hierarchy.order]
    # A label acts on its aggregate through its row's edges, like two conductances in series. The
    # mean over the splits stands in for each split's own U.
    conductance = B.label_weight * diagonal / np.maximum(B.label_weight + diagonal, 1e-300)
    mean_u = (lookup >= 0).mean(axis=1) * conductance
    # The last term keeps the coarse matrices definite in single precision.
    return coarse_levels(hierarchy, _weights(system), mean_u + system.ridge + 1e-7 * diagonal)

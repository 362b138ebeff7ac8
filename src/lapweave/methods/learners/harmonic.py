"""Label propagation by harmonic functions (Zhu, Ghahramani and Lafferty 2003)."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le
from scipy import linalg, sparse

from lapweave._utils.caching import shared
from lapweave.core.fit import Fit, fill_unreached_rows
from lapweave.core.graph import Graph
from lapweave.core.options import Options
from lapweave.core.registry import learner
from lapweave.numerics.arrays import Array, Labels, one_hot
from lapweave.numerics.copies import Copies
from lapweave.numerics.solvers import direct
from lapweave.numerics.solvers.solve import solve
from lapweave.numerics.solvers.system import Sources, System, lookup_for

RIDGE = 1e-6  # U on the unlabeled points
LABEL_WEIGHT = 1e4
# The range of a matrix's mean diagonal in which it is far above RIDGE and below LABEL_WEIGHT.
SMALLEST_SCALE, LARGEST_SCALE = 1e-2, 1e3


def leave_one_out(graph: Graph, y: Labels, settings: Sequence[Options]) -> list[Array] | None:
    """Without its label, point i scores q_i - (BQ)_i / B_ii, where B⁻¹ is the capacitance."""
    too_large = len(graph.nodes) > direct.DENSE_UP_TO and sparse.issparse(graph.matrix)
    if too_large or any(setting.get("class_mass") for setting in settings):
        return None
    Q = one_hot(y[y >= 0])
    labeled = Copies.by(graph.nodes.index[y >= 0])
    nodes, shares = graph.nodes.index[y >= 0][labeled.first], labeled.mean(Q)
    # If a point has labeled copies, its node stays labeled, with the shares of their labels.
    others = labeled.counts[labeled.index, None] - 1
    remaining = (labeled.sum(Q)[labeled.index] - Q) / np.maximum(others, 1)
    results = []
    for setting in settings:
        weight = setting.get("label_weight", LABEL_WEIGHT)
        B = linalg.inv(direct.capacitance(_system(graph), nodes, weight), check_finite=False)
        # The diagonal's term cancels q_i; leaving both out keeps the digits of faint scores.
        diagonal = B.diagonal()[labeled.index, None]
        np.fill_diagonal(B, 0)
        from_others = -(B @ shares)[labeled.index]
        with_copies = remaining + (from_others - diagonal * remaining) / (weight - RIDGE)
        results.append(np.where(others > 0, with_copies, from_others / diagonal))
    return results


@learner("harmonic", batched=True, validate=leave_one_out, dense_up_to=direct.DENSE_UP_TO)
def transductive_solve(
    graph: Graph,
    Y: Labels,
    *,
    label_weight: Annotated[float, Ge(1e-4), Le(1e12)] = LABEL_WEIGHT,
    class_mass: bool = False,
    fill_unreached: bool = False,
) -> list[Fit]:
    """Spread the labels as smoothly as the matrix allows: F = (L + U)⁻¹ U Q.

    A regularizer named alone uses this learner. With `class_mass`, each class's scores are scaled
    so that its total follows its share of the labels. With `fill_unreached`, a point that no label
    reaches takes the nearest reached point's scores, as in the estimators.
    """
    nodes = graph.nodes
    lookup, Q = _targets(nodes, Y)
    F = solve(_system(graph), Sources(lookup, label_weight * Q, float(label_weight))).scores
    if class_mass:
        mass = np.einsum("isc,is->sc", np.maximum(F, 0), nodes.sum(Y.T < 0))
        scale = np.array([np.bincount(y[y >= 0]) for y in Y]) / np.where(mass > 0, mass, np.inf)
        F = np.where(lookup[..., None] >= 0, F, F * scale)
    fits = [Fit(nodes.spread(scores)) for scores in F.transpose(1, 0, 2)]
    if fill_unreached:
        for fit, y in zip(fits, Y, strict=True):
            fit.notes["filled"] = int(fill_unreached_rows(fit, graph.points.features, y).sum())
    return fits


def _targets(nodes: Copies, Y: Labels) -> tuple[Array, Array]:
    """A table of Q's rows, and each node's row of it in each split, or -1.

    A node's row holds the shares of its copies' labels.
    """
    if not nodes.found:
        return np.ascontiguousarray(Y.T, np.int32), np.eye(Y.max() + 1)
    splits, rows = np.nonzero(Y >= 0)
    lookup, labeled = lookup_for(nodes.index[rows], splits, (len(nodes), len(Y)))
    return lookup, labeled.mean(one_hot(Y[splits, rows]))


@shared()
def _system(graph: Graph) -> System:
    """U does not scale with L, so a matrix of extreme size is scaled to a mean diagonal of 1."""
    L, part = graph.matrix, graph.regularizer
    size = L.diagonal().mean()
    # A small `t` or `mu` makes a built-in matrix small on purpose, also one given to `transduce`.
    is_arbitrary = part is not None and (not part.is_built_in or graph.options.get("power", 1) > 1)
    if size > LARGEST_SCALE or (is_arbitrary and 0 < size < SMALLEST_SCALE):
        L = L / size
    return System(L, RIDGE)

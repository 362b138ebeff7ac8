"""The transductive solve."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le
from scipy import linalg, sparse

from lapweave.arrays import Array, Labels, one_hot
from lapweave.fit import Fit
from lapweave.graph import Graph
from lapweave.options import Options
from lapweave.reach import everywhere
from lapweave.registry import learner
from lapweave.sharing import shared
from lapweave.solvers import direct
from lapweave.solvers.choice import solve
from lapweave.solvers.system import Anchors, Sources, System

LEAK = 1e-6
LABEL_WEIGHT = 1e4


def leave_one_out(graph: Graph, y: Labels, settings: Sequence[Options]) -> list[Array] | None:
    """Without its label, point i scores q_i - (BQ)_i / B_ii, for B the capacitance's inverse."""
    too_large = len(y) > direct.DENSE_UP_TO and sparse.issparse(graph.L)
    if too_large or any(setting.get("class_mass") for setting in settings):
        return None
    system, rows, results = _system(graph), np.flatnonzero(y >= 0), []
    for setting in settings:
        weight = setting.get("label_weight", LABEL_WEIGHT)
        B = linalg.inv(direct.capacitance(system, rows, weight), check_finite=False)
        # The diagonal's term cancels q_i; leaving both out keeps the digits of faint scores.
        scale = -B.diagonal().copy()
        np.fill_diagonal(B, 0)
        results.append(B @ one_hot(y[rows]) / scale[:, None])
    return results


@learner("harmonic", batched=True, validate=leave_one_out)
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
    labels = np.ascontiguousarray(Y.T, np.int32)
    anchored, UQ = labels >= 0, Sources(labels, label_weight * np.eye(Y.max() + 1))
    F = solve(_system(graph), Anchors(anchored, label_weight), UQ)
    if class_mass:
        mass = np.einsum("isc,is->sc", np.maximum(F, 0), ~anchored)
        scale = np.array([np.bincount(y[y >= 0]) for y in Y]) / np.where(mass > 0, mass, np.inf)
        F = np.where(anchored[..., None], F, F * scale)
    fits = [Fit(scores) for scores in F.transpose(1, 0, 2)]
    for fit, y in zip(fits, Y, strict=True) if fill_unreached else ():
        fit.notes["filled"] = int(everywhere(fit, graph.points, y).sum())
    return fits


@shared()
def _system(graph: Graph) -> System:
    return System(graph.L, LEAK)

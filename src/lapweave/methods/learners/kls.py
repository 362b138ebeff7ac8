"""Kernel least squares, which with a graph is LapRLS (Belkin, Niyogi and Sindhwani 2006)."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from lapweave.core.fit import Fit
from lapweave.core.graph import Graph
from lapweave.core.options import Options
from lapweave.methods.learners import _deformed_kernel as deformed
from lapweave.methods.learners._kernel_coordinates import EXACT_UP_TO
from lapweave.numerics.arrays import Array, Labels


def squared_path(
    K: Array, T: Array, ridges: Sequence[float]
) -> Iterator[tuple[Array, Array, bool]]:
    values, V = _spectrum(K)
    rotated = V.T @ T
    for ridge in ridges:
        yield V @ (rotated / (values + ridge)[:, None]), np.zeros(T.shape[1]), True


def leave_one_out(graph: Graph, y: Labels, settings: Sequence[Options]) -> Array | None:
    """Point i's scores without its label are t_i - (HT)_i / H_ii, with H = (K + l γ_A I)⁻¹."""
    rows = np.flatnonzero(y >= 0)
    if len(rows) > EXACT_UP_TO:
        return None
    T = deformed.targets(y[rows])
    scores = np.empty((len(settings), *T.shape))
    for K, indices, gammas in deformed.kernels_on(rows, graph, settings):
        values, V = _spectrum(K)
        rotated, squares = V.T @ T, V**2
        for index, gamma_a in zip(indices, gammas, strict=True):
            inverse = 1 / (values + len(rows) * gamma_a)
            # H, or I - ridge·H up to a factor: off the diagonal they agree, and the one with the
            # smaller entries keeps more digits.
            strong = len(rows) * gamma_a > values[-1]
            weights = values * inverse / (len(rows) * gamma_a) if strong else -inverse
            others = V @ (weights[:, None] * rotated) - (squares @ weights)[:, None] * T
            scores[index] = others / (squares @ inverse)[:, None]
    return scores


@deformed.kernel_learner("kls", validate=leave_one_out)
def kernel_least_squares(graph: Graph, y: Labels, **options: Any) -> Fit:
    """Fit a kernel expansion to ±1 targets by least squares. It predicts new points."""
    setting = deformed.setting_of(graph, **options)
    rows = np.flatnonzero(y >= 0)
    if len(rows) <= len(setting.shrinkage):
        return deformed.fit_loss(squared_path, graph, y, options)
    # With more labels than coordinates, the normal equations are the smaller system.
    root = np.sqrt(setting.shrinkage)
    T = deformed.targets(y[rows])
    Z = setting.deformation.phi(rows)
    Z *= root
    ((w, b, _),) = squared_path(Z.T @ Z, Z.T @ T, [len(rows) * setting.gamma_a])
    return setting.fit(root[:, None] * w, b)


def _spectrum(K: Array) -> tuple[Array, Array]:
    # Not SciPy's `eigh`, whose BLAS has its own threads, which would compete with NumPy's.
    values, V = np.linalg.eigh(K)
    return np.maximum(values, 0), V

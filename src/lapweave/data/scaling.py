"""Scaling and reducing features, by what the graph's points show and no others."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from lapweave.data.dataset import Dataset
from lapweave.methods.baselines._projections import principal_axes
from lapweave.numerics.arrays import Features, dense
from lapweave.numerics.distances import unit_length

SCALING_KEYS = ("scale", "components")


def prepared(dataset: Dataset, spec: dict[str, Any]) -> Dataset:
    if dataset.X is None:
        return dataset
    views = {} if "components" in spec else dataset.views
    return replace(dataset, X=fit_scaling(dataset.X, spec)(dataset.X), views=views)


def fit_scaling(X: Features, spec: dict[str, Any]) -> Callable[[Features], Features]:
    scale = _scaler(X, spec.get("scale"))
    if "components" not in spec:
        return scale
    Z = dense(scale(X))
    center = Z.mean(axis=0)
    axes = principal_axes(Z - center)[1][:, : spec["components"]]
    return lambda rows: scale(rows) @ axes - center @ axes


def _scaler(X: Features, scale: float | str | None) -> Callable[[Features], Features]:
    if scale is None:
        return lambda rows: rows
    if scale == "unit":
        return unit_length
    if scale != "standard":
        return lambda rows: rows * scale
    mean = X.mean(axis=0)
    variance = X.var(axis=0) if isinstance(X, np.ndarray) else X.power(2).mean(axis=0) - mean**2
    # A constant column has no variance but for rounding, and is dropped.
    spread = np.sqrt(np.where(variance > 1e-24 * mean**2, variance, np.inf))
    if isinstance(X, np.ndarray):
        return lambda rows: (dense(rows) - mean) / spread
    return lambda rows: rows @ sparse.diags_array(1 / spread, format="csr")

"""Scaling and reducing features, by what the graph's points show and no others."""

from dataclasses import replace
from typing import Any

import numpy as np

from lapweave.data.dataset import Dataset
from lapweave.numerics.arrays import Features, dense
from lapweave.numerics.distances import unit_length
from lapweave.numerics.transforms import (
    Chain,
    Linear,
    Shift,
    Stretch,
    inverse_deviations,
    principal_axes,
)


def prepared(dataset: Dataset, spec: dict[str, Any]) -> Dataset:
    if dataset.X is None:
        return dataset
    views = {} if "components" in spec else dataset.views
    return replace(dataset, X=fit_scaling(dataset.X, spec)(dataset.X), views=views)


def fit_scaling(X: Features, spec: dict[str, Any]) -> Chain:
    scale, chain = spec.get("scale"), Chain()
    if scale == "unit":
        chain = chain.then(unit_length)
    elif scale == "standard":  # centering would fill in sparse rows
        centering = [Shift(X.mean(axis=0))] if isinstance(X, np.ndarray) else []
        chain = chain.then(*centering, Stretch(inverse_deviations(X)))
    elif scale is not None:
        chain = chain.then(Stretch(np.full(X.shape[1], scale)))
    if "components" not in spec:
        return chain
    Z = dense(chain(X))
    center = Z.mean(axis=0)
    return chain.then(Linear(center, principal_axes(Z - center)[1][:, : spec["components"]]))

"""Rescaling features and reducing them by PCA, as a spec's `scale` and `components` ask."""

import numpy as np

from lapweave.data.spec import DatasetSpec
from lapweave.numerics import transforms
from lapweave.numerics.arrays import Features, dense
from lapweave.numerics.distances import unit_length
from lapweave.numerics.transforms import Chain, Linear, Shift, Stretch


def fit_scaling(X: Features, spec: DatasetSpec) -> Chain:
    """Fit on the rows of X. Pass only training rows, so that held-out ones have no influence."""
    chain = Chain()
    if spec.scale == "unit":
        chain = chain.then(unit_length)
    elif spec.scale == "standard":  # sparse rows are not centered, which would make them dense
        centering = [Shift(X.mean(axis=0))] if isinstance(X, np.ndarray) else []
        chain = chain.then(*centering, Stretch(transforms.inverse_deviations(X)))
    elif spec.scale is not None:
        chain = chain.then(Stretch(np.full(X.shape[1], spec.scale)))
    if spec.components is None:
        return chain
    Z = dense(chain(X))
    center = Z.mean(axis=0)
    _, axes = transforms.principal_axes(Z - center)
    return chain.then(Linear(center, axes[:, : spec.components]))

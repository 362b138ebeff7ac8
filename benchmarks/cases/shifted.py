"""Over a million points: Fashion-MNIST shifted by up to two pixels, in 50 components."""

import numpy as np

from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec
from lapweave.numerics.neighbors.exact import exact_neighbors
from lapweave.numerics.transforms import principal_axes


def shifted_images():
    data, _ = load(DatasetSpec(base="fashion_mnist"))
    axes = principal_axes(data.X - data.X.mean(axis=0))[1][:, :50].reshape(28, 28, 50)
    shifts = sorted(np.ndindex(5, 5), key=lambda shift: np.abs(np.subtract(shift, 2)).sum())[:15]
    padded = np.pad(axes, [(2, 2), (2, 2), (0, 0)])  # shifting the axes shifts every image
    X = np.vstack([data.X @ padded[i : i + 28, j : j + 28].reshape(-1, 50) for i, j in shifts])
    order = np.random.default_rng(0).permutation(len(X))
    return X[order], np.tile(data.y, len(shifts))[order]


def recall(X, found):
    """The share of the first 2,000 rows' true neighbors that were found."""
    true = exact_neighbors(X, found.shape[1] + 1, X[:2000])[0][:, 1:]
    return (found[:2000, :, None] == true[:, None]).any(axis=2).mean()

"""From 100,000 to 1,000,000 points: Fashion-MNIST shifted by up to two pixels, in 50 components."""

from functools import partial

import numpy as np

from cases.measuring import measure, report
from lapweave.core.fit import decide
from lapweave.core.method import Method
from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec
from lapweave.estimators.functions import as_points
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


def label(name, points, y):
    (fit,) = Method.named(name).fit(points, y[None], {})
    points.forget()
    return decide(fit.scores, fit.classes)


X, truth = shifted_images()
y = np.where(np.arange(len(X)) < 1000, truth, -1)
label("tcpa", as_points(X[:12_000]), y[:12_000])
costs = {}
for n in (100_000, 1_000_000):
    points = as_points(X[:n])
    found, search = measure(partial(points.nearest, 10))
    true = exact_neighbors(X[:n], 11, X[:2000])[0][:, 1:]
    recall = (found.indices[:2000, :, None] == true[:, None]).any(axis=2).mean()
    for name in ("lap", "tcpa"):
        costs[name, n] = search + measure(partial(label, name, points, y[:n]))[1]
for name in ("lap", "tcpa"):
    work = f"`{name}` from features, 1,000,000 points"
    report(
        work,
        "itself on 100,000",
        "≤ 15",
        costs[name, 1_000_000],
        costs[name, 100_000],
        f"recall {recall:.3f}",
    )

"""From 100,000 to 1,000,000 points."""

from functools import partial

import numpy as np

from cases.measuring import measure, report
from cases.shifted import recall, shifted_images
from lapweave.core.fit import decide
from lapweave.core.method import Method
from lapweave.estimators.functions import as_points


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
    for name in ("lap", "tcpa"):
        costs[name, n] = search + measure(partial(label, name, points, y[:n]))[1]
for name in ("lap", "tcpa"):
    work = f"`{name}` from features, 1,000,000 points"
    report(
        work,
        "itself on 100,000",
        "≤ 20",
        costs[name, 1_000_000],
        costs[name, 100_000],
        f"recall {recall(X[:n], found.indices):.3f}",
    )

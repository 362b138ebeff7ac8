"""Twenty splits on one graph."""

from functools import partial

import numpy as np

from cases.measuring import geometric_mean, graphlearning, labelings, measure, report
from lapweave import build_matrix, transduce
from lapweave.core.fit import decide
from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec
from lapweave.numerics.arrays import one_hot
from lapweave.numerics.solvers.direct import factorize_and_solve

LABELS = {"coil20": (4, 36), "orl": (2, 9), "yale_b": (4, 40), "pie": (8, 80), "usps": (2, 20)}
CHECKED = 3  # splits of each setting

runs, same = {}, []
for name, amounts in LABELS.items():
    data, _ = load(DatasetSpec(base=name, per_class=400))
    for k in (5, 10, 19):
        L = build_matrix("lap", data.X, k=k)
        for amount in amounts:
            Y = labelings(data, amount, 20)
            labels, ours = measure(partial(transduce, L, Y), repeats=3)
            runs[f"{name}, k = {k}, {amount} per class"] = (
                ours,
                measure(partial(graphlearning, "laplace", L, Y), repeats=2)[1],
            )
            for y, found in zip(Y[:CHECKED], labels, strict=False):
                F = factorize_and_solve(L, np.where(y >= 0, 1e4, 1e-6), 1e4 * one_hot(y))
                same += list((decide(F, np.arange(F.shape[1])) == found)[F.any(axis=1)])

agreement = f"{len(same) - sum(same)} of {len(same):,} labels differ from the direct solve's"
means = map(geometric_mean, zip(*runs.values(), strict=True))
report(
    f"20 splits on one graph, mean of {len(runs)} settings",
    "GraphLearning Laplace",
    "10×",
    *means,
    agreement,
)
worst = min(runs, key=lambda setting: runs[setting][1].cpu / runs[setting][0].cpu)
report(f"the worst of them ({worst})", "GraphLearning Laplace", "5×", *runs[worst])

"""A sweep over k with twenty splits, from features."""

import warnings

import numpy as np
from sklearn.semi_supervised import LabelSpreading

from cases.measuring import labelings, measure, report
from lapweave.core.fit import decide
from lapweave.core.method import Method
from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec
from lapweave.estimators.functions import as_points

KS = range(5, 20, 2)
TIMED = 4  # of the peer's 20 splits, which share nothing


def ours():
    points, method = as_points(data.X), Method.named("lap")
    points.nearest(max(KS))
    return np.array(
        [[decide(fit.scores, fit.classes) for fit in method.fit(points, Y, {"k": k})] for k in KS]
    )


def theirs():
    with warnings.catch_warnings(action="ignore"):
        return np.array(
            [
                [
                    LabelSpreading("knn", n_neighbors=k).fit(data.X, y).transduction_
                    for y in Y[:TIMED]
                ]
                for k in KS
            ]
        )


for name in ("coil20", "yale_b", "usps"):
    data, _ = load(DatasetSpec(base=name, per_class=400))
    Y = labelings(data, 10, 20)
    (our_labels, our_cost), (their_labels, their_cost) = measure(ours, repeats=2), measure(theirs)
    scores = [
        np.mean((labels[:, :TIMED] == data.y)[:, Y[:TIMED] < 0])
        for labels in (our_labels, their_labels)
    ]
    agreement = "accuracy {:.1%}, theirs {:.1%}".format(*scores)
    report(
        f"a sweep over k, {name}",
        "LabelSpreading per cell",
        "50×",
        our_cost,
        their_cost * (20 / TIMED),
        agreement,
    )

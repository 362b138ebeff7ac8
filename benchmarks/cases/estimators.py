"""The estimators on 70,000 points, and what their approximations cost on 5,000."""

from functools import partial

import numpy as np

from cases.measuring import labelings, measure, report
from lapweave import AutoClassifier, ManifoldClassifier
from lapweave.core.fit import decide
from lapweave.core.method import Method
from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec
from lapweave.estimators.functions import as_points
from lapweave.methods.learners._kernel_coordinates import LANDMARKS

data, _ = load(DatasetSpec(base="fashion_mnist", components=50, per_class=7000))
small, _ = load(DatasetSpec(base="fashion_mnist", components=50, per_class=500))
(y,), Y = labelings(data, 10, 1), labelings(small, 10, 5)


def accuracy_on_small(name, options):
    fits = Method.named(name).fit(as_points(small.X), Y, options)
    return np.mean((np.array([decide(fit.scores, fit.classes) for fit in fits]) == small.y)[Y < 0])


for estimator, name, approximation in (
    (ManifoldClassifier, "lap+kls", {"landmarks": LANDMARKS}),
    (AutoClassifier, "auto", {"lean": True}),
):
    fitted, cost = measure(partial(estimator().fit, data.X, y))
    approximate, exact = (
        accuracy_on_small(name, options) for options in (approximation, {"exact": True})
    )
    accuracy = np.mean((fitted.transduction_ == data.y)[y < 0])
    agreement = f"accuracy {accuracy:.1%}; on 5,000 points {approximate:.1%}, exact {exact:.1%}"
    report(f"`{estimator.__name__}`, 70,000 points", "", "under 8 GB", cost, None, agreement)

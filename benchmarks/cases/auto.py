"""`AutoClassifier` from features, beside one GraphLearning model, and a warm refit."""

from functools import partial

import graphlearning
import numpy as np

from cases.measuring import geometric_mean, labelings, measure, report
from lapweave import AutoClassifier
from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec

# Images per class, and principal components. None keeps the 784 pixels.
SIZES = [(100, 50), (300, 50), (1000, 50), (7000, 50), (300, None), (1000, None)]


def poisson(X, y):
    model = graphlearning.ssl.poisson(graphlearning.weightmatrix.knn(X, 10))
    return model.fit_predict(np.flatnonzero(y >= 0), y[y >= 0])


def fit_twice(X, few, more):
    model = AutoClassifier(warm_start=True)
    _, first = measure(partial(model.fit, X, few))
    return model.transduction_, first, measure(partial(model.fit, X, more))[1]


whole, _ = load(DatasetSpec(base="fashion_mnist", components=50, per_class=1100))
AutoClassifier().fit(whole.X, labelings(whole, 5, 1)[0])  # these compile
AutoClassifier().fit(whole.X[::10], labelings(whole, 50, 1)[0][::10])
costs = []
for per_class, components in SIZES:
    data, _ = load(DatasetSpec(base="fashion_mnist", components=components, per_class=per_class))
    (few,), (more,) = labelings(data, 5, 1), labelings(data, 6, 1)
    labels, first, again = fit_twice(data.X, few, more)
    their_labels, theirs = measure(partial(poisson, data.X, few))
    costs.append((first, theirs, again))
    ours, peers = (np.mean((found == data.y)[few < 0]) for found in (labels, their_labels))
    agreement = f"accuracy {ours:.1%}, theirs {peers:.1%}; refit {again.cpu / first.cpu:.2f} of it"
    work = f"`auto` on {len(few):,} points in {data.X.shape[1]} dimensions"
    report(work, "GraphLearning's graph and Poisson", "≤ 3", first, theirs, agreement)
first, theirs, again = map(geometric_mean, zip(*costs, strict=True))
report("the geometric mean of those", "the same", "≤ 3", first, theirs)
report("a warm refit with ten more labels, likewise", "the first fit", "≤ 0.2", again, first)

"""Poisson MBO, WNLL and label spreading beside their peers: twenty splits on one graph."""

from functools import partial

import numpy as np
from graphlearning import ssl
from scipy import sparse
from sklearn.semi_supervised import LabelSpreading

from cases.measuring import labelings, measure, report
from lapweave import build_matrix
from lapweave.core.method import Method
from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec
from lapweave.estimators.functions import as_points

data, _ = load(DatasetSpec(base="usps", per_class=400))
Y = labelings(data, 1, 20)
L = build_matrix("lap", data.X)
W = sparse.csr_matrix(sparse.diags_array(L.diagonal()) - L)
W /= W.max()  # our unit of weight, on which the strength of Poisson MBO's sources depends


def ours(name):
    fits = Method.named(name).fit(as_points(None, W), Y, {})
    return np.array([fit.scores.argmax(axis=1) for fit in fits])


def graphlearning(name, y, **options):
    # A new model for each split, since its Poisson MBO keeps the last fit's class factors.
    return getattr(ssl, name)(W, **options).fit_predict(np.flatnonzero(y >= 0), y[y >= 0])


def scikit_learn(y):
    model = LabelSpreading(lambda A, B: W, alpha=0.95, max_iter=1000)
    return model.fit(np.zeros((len(y), 1)), y).transduction_


def each_split(peer):
    return np.array([peer(y) for y in Y])


def percent_equal(labels, others):
    return f"{np.mean((labels == others)[Y < 0]):.2%}"


mbo = partial(graphlearning, "poisson_mbo", class_priors=np.bincount(data.y))
for name, against, target, peer in [
    ("poisson_mbo", "GraphLearning Poisson MBO", "5×", mbo),
    ("wnll", "GraphLearning WNLL", "1×", partial(graphlearning, "laplace", reweighting="wnll")),
    ("spreading", "GraphLearning random walk", "1×", partial(graphlearning, "randomwalk")),
    ("spreading", "LabelSpreading", "1×", scikit_learn),
]:
    found, our_cost = measure(partial(ours, name), repeats=2)
    expected, their_cost = measure(partial(each_split, peer))
    agreement = (
        f"{percent_equal(found, expected)} of the labels are equal; "
        f"accuracy {percent_equal(found, data.y)}, theirs {percent_equal(expected, data.y)}"
    )
    work = f"`{name}`, 20 splits of usps at 1 per class"
    report(work, against, target, our_cost, their_cost, agreement)

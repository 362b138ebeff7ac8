"""Neighbors, matrices and solves on 70,000 points."""

from functools import partial

import faiss
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg
from sklearn.neighbors import NearestNeighbors

from cases.measuring import graphlearning, labelings, measure, report
from lapweave import nearest_neighbors, transduce
from lapweave.core.fit import decide
from lapweave.core.method import Method
from lapweave.core.points import Points
from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec
from lapweave.estimators.functions import as_points

data, _ = load(DatasetSpec(base="fashion_mnist", components=50))
X = data.X


def flat_index():
    index = faiss.IndexFlatL2(X.shape[1])
    index.add(X.astype(np.float32))
    return index.search(X.astype(np.float32), 11)


def poisson():
    points = Points(X, stored_matrix=lambda name, options: L)
    return np.array(
        [decide(fit.scores, fit.classes) for fit in Method.named("poisson").fit(points, Y, {})]
    )


def precisely(A, B):
    """In double precision to 1e-12: a factorization of this graph would not fit."""
    M = sparse.diags_array(1 / A.diagonal())
    return np.column_stack([cg(A, b, rtol=1e-12, M=M, maxiter=5000)[0] for b in B.T])


def differing(labels, F):
    count = np.sum(labels != F.argmax(axis=1))
    return f"{count} of a split's {len(F):,} labels differ from a solve to 1e-12"


nearest_neighbors(X[:2000])
(indices, _), search = measure(partial(nearest_neighbors, X, 10))
expected, brute = measure(
    lambda: NearestNeighbors(algorithm="brute").fit(X).kneighbors(n_neighbors=10)[1]
)
report(
    "exact 10 neighbors, 70,000 points",
    "scikit-learn brute force",
    "4×",
    search,
    brute,
    f"{np.mean(indices == expected):.4%} the same",
)
report("the same", "faiss flat index", "1.5×", search, measure(flat_index)[1])

points = as_points(X)
points.nearest(10)
for name in ("tcpa", "ll", "hessian", "lap"):
    L, cost = measure(lambda name=name: Method.named(name).graph(points, {}).L)
    if name != "lap":
        report(f"the `{name}` matrix of those points", "our neighbor search", "1×", cost, search)

transduce(L[:12_000, :12_000], labelings(data, 100, 1)[:, :12_000])
for per_class in (100, 8):
    Y = labelings(data, per_class, 10)
    y, Q = Y[0], (Y[0][:, None] == np.arange(10)).astype(float)
    labels, cost = measure(partial(transduce, L, Y), repeats=2)
    F = precisely(L + sparse.diags_array(np.where(y >= 0, 1e4, 1e-6)), 1e4 * Q)
    theirs = measure(partial(graphlearning, "laplace", L, Y))[1]
    work = f"10 splits on those points, {per_class} labels per class"
    report(work, "GraphLearning Laplace", "20×", cost, theirs, differing(labels[0], F))

labels, cost = measure(poisson, repeats=2)
damping = sparse.diags_array(0.1 * np.mean(y >= 0) * L.diagonal())
F = precisely(L + damping, (Q - 0.1) * (y >= 0)[:, None])
theirs = measure(partial(graphlearning, "poisson", L, Y))[1]
report(
    "the same with `poisson`", "GraphLearning Poisson", "8×", cost, theirs, differing(labels[0], F)
)

"""`auto`'s error where its assumptions fail: uneven classes, uneven labels and misleading edges.

    python benchmarks/hard_cases.py

It needs no download, and uses only what version 0.1.0 had, so that versions can be compared.
"""

import numpy as np
from scipy import sparse
from sklearn import datasets

from lapweave import AutoClassifier

SPLITS = 20
EDGES = 3000


def shrinking(X, truth):
    """Each class keeps fewer rows than the one before, down to a tenth."""
    shares = np.geomspace(1, 0.1, truth.max() + 1)
    kept = np.random.default_rng(0).random(len(truth)) < shares[truth]
    return X[kept], truth[kept], None


def with_edges(X, truth, joins):
    """Random edges between those pairs of rows whose classes `joins` accepts."""
    pairs = np.random.default_rng(0).integers(len(truth), size=(20 * EDGES, 2))
    pairs = pairs[joins(*truth[pairs.T]) & (pairs[:, 0] != pairs[:, 1])][:EDGES]
    W = sparse.csr_array((np.ones(len(pairs)), pairs.T), (len(truth), len(truth)))
    return X, truth, (W + W.T).sign()


def cases():
    """A name, the data, and the amounts of labels: one count for all classes, or one for each."""
    X, digit = datasets.load_digits(return_X_y=True)
    cancer = datasets.load_breast_cancer(return_X_y=True)
    wine = datasets.load_wine(return_X_y=True)
    even = [1, 3, 10]
    yield "digits, class sizes 10 to 1", shrinking(X, digit), even
    yield "breast cancer, class sizes 1 to 1.7", (*cancer, None), even
    yield "breast cancer, class sizes 6 to 1", shrinking(*cancer), even
    yield "breast cancer, uneven labels", (*cancer, None), [(20, 2), (2, 20), (30, 3)]
    yield "wine, uneven labels", (*wine, None), [(20, 1, 1), (20, 2, 3), (3, 3, 20)]
    X, digit = X[:900], digit[:900]
    yield "digits, random edges", with_edges(X, digit, lambda a, b: a >= 0), even
    yield "digits, edges to the next digit", with_edges(X, digit, lambda a, b: a + 1 == b), even


def mean_error(X, truth, graph, amount):
    counts = np.broadcast_to(amount, truth.max() + 1)
    errors = []
    for split in range(SPLITS):
        rng, y = np.random.default_rng(split), np.full(len(truth), -1)
        for label, count in enumerate(counts):
            y[rng.choice(np.flatnonzero(truth == label), count, replace=False)] = label
        predicted = AutoClassifier().fit(X, y, graph=graph).transduction_
        errors.append(np.mean((predicted != truth)[y < 0]))
    return 100 * np.mean(errors)


print("| data | labels per class | error, % |\n|---|---|---|")
for name, data, amounts in cases():
    errors = " / ".join(f"{mean_error(*data, amount):.1f}" for amount in amounts)
    print(f"| {name} | {' / '.join(map(str, amounts))} | {errors} |", flush=True)

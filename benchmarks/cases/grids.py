"""The 21 by 21 grid of γ_A and γ_I: 1,050 points, 21 classes, 5 splits.

For each grid point and split, both sides fit to 105 labels and score 105 other points. The peers
share K and LK, build the deformed kernel once per grid point, and are timed on a seventh of them.
"""

import warnings
from functools import partial

import numpy as np
from scipy import linalg
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from cases.measuring import labelings, measure, report
from lapweave import build_matrix
from lapweave.core.method import Method
from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec
from lapweave.estimators.functions import as_points
from lapweave.methods.learners._deformed_kernel import grid_scores
from lapweave.methods.learners.kls import squared_path
from lapweave.methods.learners.logistic import logistic_path
from lapweave.methods.learners.svm import hinge_path

data, _ = load(DatasetSpec(base="pie", classes=list(range(1, 22)), per_class=50, scale="unit"))
X, n, count = data.X, len(data.y), 105
FITTED, BOTH = labelings(data, 5, 5), labelings(data, 10, 5)
GRID = [
    {"gamma_a": 10.0**a, "gamma_i": 10.0**i, "gamma": 2.0}
    for a in range(-10, 11)
    for i in range(-10, 11)
]
SAMPLE = np.random.default_rng(0).choice(len(GRID), len(GRID) // 7, replace=False)
SPLITS = [
    (y >= 0, (both >= 0) & (y < 0), np.where(y[:, None] == np.arange(21), 1.0, -1.0))
    for y, both in zip(FITTED, BOTH, strict=True)
]
K = rbf_kernel(X, gamma=2.0)
LK = build_matrix("lap", X) @ K


def ours(path, grid=GRID):
    graph, scores = Method.named("lap").graph(as_points(X), {}), []
    for both, (_, scored, _) in zip(BOTH, SPLITS, strict=True):
        held = np.flatnonzero(scored[both >= 0])
        scores.append(grid_scores(path, graph, both, grid, [held])[:, held])
    return np.stack(scores, axis=1)


def dense_solves(gamma_a, gamma_i, gamma):
    common = count * (gamma_a * np.eye(n) + gamma_i / n**2 * LK)
    return [
        K[scored] @ np.linalg.solve(fitted[:, None] * K + common, fitted[:, None] * T)
        for fitted, scored, T in SPLITS
    ]


def scikit_learn(fit, gamma_a, gamma_i, gamma):
    deformed = np.linalg.solve((np.eye(n) + gamma_i / (gamma_a * n**2) * LK).T, K)
    return [
        fit(
            deformed[fitted][:, fitted],
            deformed[scored][:, fitted],
            T[fitted],
            1 / (2 * count * gamma_a),
        )
        for fitted, scored, T in SPLITS
    ]


def svc(K, across, T, C):
    model = SVC(C=C, kernel="precomputed", max_iter=20_000)  # the cap that ours has
    return np.column_stack([model.fit(K, t).decision_function(across) for t in T.T])


def logistic(K, across, T, C):
    values, V = linalg.eigh(K)
    whiten = V[:, values > 1e-12 * values[-1]] / np.sqrt(values[values > 1e-12 * values[-1]])
    model, Z, new = LogisticRegression(C=C, fit_intercept=False), K @ whiten, across @ whiten
    return np.column_stack([model.fit(Z, t).decision_function(new) for t in T.T])


PEERS = {
    "kls": (squared_path, dense_solves, "a dense solve per grid point", "50×"),
    "svm": (hinge_path, partial(scikit_learn, svc), "scikit-learn SVC", "10×"),
    "logistic": (
        logistic_path,
        partial(scikit_learn, logistic),
        "scikit-learn LogisticRegression",
        "10×",
    ),
}
warnings.simplefilter("ignore")
for name, (path, peer, against, target) in PEERS.items():
    ours(path, GRID[:2])
    scores, cost = measure(partial(ours, path))
    _, their_cost = measure(lambda peer=peer: [peer(**GRID[place]) for place in SAMPLE])
    place = GRID.index({"gamma_a": 1e-4, "gamma_i": 10.0, "gamma": 2.0})
    gap = np.abs(scores[place] - peer(**GRID[place])).max()
    converged = np.isfinite(scores).all(axis=(2, 3)).mean()
    agreement = f"scores within {gap:.0e} at one grid point; {converged:.0%} of them converge"
    report(
        f"the 21 by 21 grid, `{name}`",
        against,
        target,
        cost,
        their_cost * (len(GRID) / len(SAMPLE)),
        agreement,
    )

"""Choosing 1,000 of 100,000 rows, against the fit that comes before it."""

import numpy as np
from sklearn.datasets import make_blobs

from cases.measuring import measure, report
from lapweave import AutoClassifier

ROWS, LABELS, QUESTIONS = 100_000, 100, 1000

X, truth = make_blobs(ROWS, 16, centers=10, cluster_std=5, random_state=0)
y = np.where(np.arange(ROWS) < LABELS, truth, -1)
AutoClassifier().fit(X[:500], y[:500]).suggest()  # which compiles
model, fitting = measure(lambda: AutoClassifier(warm_start=True).fit(X, y))
choosing = measure(lambda: model.suggest(QUESTIONS))[1]
report(f"choosing {QUESTIONS:,} of {ROWS:,} rows", "the fit of `auto`", "≤ 1", choosing, fitting)

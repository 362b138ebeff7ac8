"""How the choices in `data/columns/steps.py` change accuracy on four mixed tables.

Run as `python benchmarks/column_scales.py`. Each line changes one choice, and gives the mean
accuracy over the tables, at 20 and 100 labels drawn at random.
"""

from unittest.mock import patch

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression

from lapweave.core.method import Method
from lapweave.data.columns import encoding, steps
from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec
from lapweave.estimators.functions import as_points

TABLES = ("telco", "penguins", "titanic", "horse_colic")
MOST_ROWS = 1000
LABELS = (20, 100) * 6
CHOICES = {
    "as built": {},
    "tails not drawn in": {"TAILS": 1e6},
    "categories at 0.5": {"CATEGORY": 0.5},
    "categories at 1.5": {"CATEGORY": 1.5},
    "no mark for missing": {"MISSING": 0.0},
    "missing marked by 1": {"MISSING": 1.0},
    "no pooling of rare categories": {"RARE_BELOW": 1, "MOST_CATEGORIES": 1000},
    "rare below 20 rows": {"RARE_BELOW": 20},
}


def draws(y, rng):
    """Rows of labels, each of which shows a random few, with every class among them."""
    for count in LABELS:
        while len(set(y[shown := rng.choice(len(y), count, replace=False)])) <= y.max():
            pass
        yield np.where(np.isin(np.arange(len(y)), shown), y, -1)


def accuracies(X, y, splits):
    """The mean accuracy on the unlabeled rows, by method."""
    guesses = {
        name: [model.fit(X[shown >= 0], y[shown >= 0]).predict(X) for shown in splits]
        for name, model in {
            "logistic": LogisticRegression(max_iter=500),
            "extra trees": ExtraTreesClassifier(50, random_state=0),
        }.items()
    }
    for name in ("lap", "auto"):
        fits = Method.named(name).fit(as_points(X), splits, {})
        guesses[name] = [fit.scores.argmax(axis=1) for fit in fits]
    return {name: (np.array(rows) == y)[splits < 0].mean() for name, rows in guesses.items()}


def main():
    cases = []
    for name in TABLES:
        data, encoder = load(DatasetSpec(base=name))
        rng = np.random.default_rng(0)
        rows = rng.permutation(len(data.y))[:MOST_ROWS]
        y = data.y[rows]
        cases.append((encoder.items.content[rows], y, np.array(list(draws(y, rng)))))
    for choice, constants in CHOICES.items():
        with patch.dict(vars(steps), constants):
            results = [
                accuracies(encoding.fit_columns(parsed)(parsed), y, splits)
                for parsed, y, splits in cases
            ]
        means = (f"{name} {np.mean([r[name] for r in results]):.1%}" for name in results[0])
        tables = " ".join(f"{r['auto']:.1%}" for r in results)
        print(f"{choice:30} {', '.join(means)} (by table, {tables})", flush=True)


if __name__ == "__main__":
    main()

"""How the choices in `data/columns/` change accuracy, for the tables of docs/columns.md.

    python benchmarks/column_scales.py

It needs the `text` extra, and the datasets from LAPWEAVE_MIRROR or by download.
"""

from unittest.mock import patch

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression

from lapweave.core.method import Method
from lapweave.data.columns import steps
from lapweave.data.columns.column import Parsed
from lapweave.data.columns.encoding import fit_columns
from lapweave.data.columns.texts import with_embeddings
from lapweave.data.loading import load
from lapweave.data.spec import DEFAULT_ENCODER, TFIDF, DatasetSpec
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


def case(parsed, y):
    return parsed, y, np.array(list(draws(y, np.random.default_rng(0))))


def sample(name, **keys):
    """A dataset's parsed columns and labels, in a random order."""
    data, encoder = load(DatasetSpec(base=name, **keys))
    rows = np.random.default_rng(0).permutation(len(data.y))[:MOST_ROWS]
    return encoder.items.content[rows], data.y[rows]


def side_by_side(table, texts):
    rows = np.arange(min(len(table), len(texts)))
    both = Parsed(table.columns + texts.columns, table[rows].values + texts[rows].values)
    return with_embeddings(both, DEFAULT_ENCODER)[0]


def print_row(title, constants, cases):
    with patch.dict(vars(steps), constants):
        results = [
            accuracies(fit_columns(parsed)(parsed), y, splits) for parsed, y, splits in cases
        ]
    means = (f"{name} {np.mean([r[name] for r in results]):.1%}" for name in results[0])
    print(f"{title:45} {', '.join(means)}", flush=True)


def main():
    tables = {name: sample(name) for name in TABLES}
    for choice, constants in CHOICES.items():
        print_row(choice, constants, [case(*table) for table in tables.values()])

    # A text beside a table, where only one of the two has to do with the labels.
    intents = load(DatasetSpec(base="banking77"))[0].classes[::13]
    (texts, intent), (table, survived) = sample("banking77", classes=intents), tables["titanic"]
    both = side_by_side(table, texts)
    for variance in (1, 4, 16, 384):
        for what, y in (("the text's", intent), ("the table's", survived)):
            title = f"text counts as {variance}, {what} labels"
            print_row(title, {"WIDE_VARIANCE": variance}, [case(both, y[: len(both)])])
    for model in (TFIDF, DEFAULT_ENCODER):
        print_row(f"text alone, {model}", {}, [case(with_embeddings(texts, model)[0], intent)])


if __name__ == "__main__":
    main()

"""Measure the accuracy interval, suspect labels and novelty, and print the tables as Markdown.

python benchmarks/advice.py [--repeats 10] [--cost] [DATASET ...]
"""

import argparse
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import pairwise_distances, roc_auc_score

from lapweave import AutoClassifier
from lapweave.core.points import Points
from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec
from lapweave.estimators.advice import suspects
from lapweave.estimators.novelty import fit_novelty
from lapweave.labeling.summary import NOVEL_SHARE
from lapweave.numerics.arrays import Array, Labels
from lapweave.selection.accuracy import wilson_interval

KINDS = {
    "design tables and sentences": "telco penguins titanic letters breast_cancer ionosphere glass "
    "wine horse_colic phoneme mammography banking77 clinc150",
    "other tables and sentences": "adult credit mushrooms sonar ecoli oil_spill pima sms_spam",
    "images": "digits coil20 usps yale_b orl pie",
}
PER_CLASS = {"banking77": 20, "clinc150": 10}  # which spares embedding all the sentences
ROWS = 1500
LABELS = 20, 50, 100, 300
FLIPPED = 0.05

Record = dict[str, float]


class Trials:
    """Fits to random labels on a sample of one dataset."""

    def __init__(self, name: str, repeats: int) -> None:
        data, _ = load(DatasetSpec(base=name, per_class=PER_CLASS.get(name)))
        self.rng, self.repeats = np.random.default_rng(0), repeats
        rows = self.rng.permutation(np.flatnonzero(data.y >= 0))[:ROWS]
        self.points = Points(data.X[rows])
        self.truth = np.unique(data.y[rows], return_inverse=True)[1]
        self.classes = self.truth.max() + 1

    def draw(self, count: int, among: Array | None = None) -> Labels:
        """Random labels of at least two classes."""
        y = np.full(len(self.truth), -1)
        rows = self.rng.permutation(len(y) if among is None else np.flatnonzero(among))[:count]
        y[rows] = self.truth[rows]
        return y if len(set(y[rows])) > 1 else self.draw(count, among)

    def doubted(self, model: AutoClassifier, y: Labels) -> Array:
        codes = np.where(y >= 0, np.searchsorted(model.classes_, y), -1)
        P, held_out = model.label_distributions_, model.held_out_distributions_
        return np.isin(np.arange(len(y)), list(suspects(self.points, codes, P, held_out)))

    def with_correct_labels(self) -> tuple[list[Record], float]:
        """Each fit's figures, and the largest share of a class's labels that were suspected."""
        records, given, doubted = [], np.zeros(self.classes), np.zeros(self.classes)
        for count in (count for count in LABELS if count < 0.9 * len(self.truth)):
            for _ in range(self.repeats):
                y = self.draw(count)
                model = AutoClassifier().fit(self.points, y)
                records.append({"labels": count, **self.judged(model, y)})
                given += np.bincount(y[y >= 0], minlength=self.classes)
                doubted += np.bincount(y[self.doubted(model, y)], minlength=self.classes)
        enough = given >= 20
        return records, 100 * np.max(doubted[enough] / given[enough])

    def judged(self, model: AutoClassifier, y: Labels) -> Record:
        accuracy = np.mean((model.transduction_ == self.truth)[y < 0])
        labels = y[y >= 0]
        hits = model.classes_[model.held_out_distributions_.argmax(axis=1)] == labels
        hits &= np.bincount(labels)[labels] > 1
        low, high = model.accuracy_interval_
        plain_low, plain_high = wilson_interval(hits.mean(), len(hits))
        is_novel = model.novelty_[y < 0] >= model.novelty_threshold_
        is_complete = len(model.classes_) == self.classes
        shares = {
            "coverage": low <= accuracy <= high,
            "width": high - low,
            "error": abs(model.estimated_accuracy_ - accuracy),
            "Wilson coverage": plain_low <= accuracy <= plain_high + 1e-12,
            "Wilson width": plain_high - plain_low,
            "plain error": abs(hits.mean() - accuracy),
            "novel rows": is_novel.mean() if is_complete else np.nan,
            "alarms": is_novel.mean() > NOVEL_SHARE if is_complete else np.nan,
        }
        return {name: 100.0 * share for name, share in shares.items()}

    def flips_found(self) -> float:
        found = []
        for _ in range(self.repeats // 2):
            y = self.draw(count := min(LABELS[-1], len(self.truth) // 2))
            flipped = self.rng.permutation(np.flatnonzero(y >= 0))[: int(FLIPPED * count)]
            y[flipped] += self.rng.integers(1, self.classes, len(flipped))
            y[flipped] %= self.classes
            found.append(self.doubted(AutoClassifier().fit(self.points, y), y)[flipped].mean())
        return 100 * np.mean(found)

    def with_a_class_withheld(self) -> Iterator[Record]:
        count = min(8 * (self.classes - 1), LABELS[-1], len(self.truth) // 3)
        for withheld in np.resize(self.rng.permutation(self.classes), self.repeats):
            y = self.draw(count, among=self.truth != withheld)
            model = AutoClassifier().fit(self.points, y)
            novelty, X = model.novelty_[y < 0], self.points.X
            distance = pairwise_distances(X[y < 0], X[y >= 0]).min(axis=1)
            is_withheld = self.truth[y < 0] == withheld
            yield {
                "novelty AUC": 100 * roc_auc_score(is_withheld, novelty),
                "distance AUC": 100 * roc_auc_score(is_withheld, distance),
                "flagged": 100 * np.mean(novelty[is_withheld] >= model.novelty_threshold_),
            }


def show(table: pd.DataFrame) -> None:
    table = table.round(1).reset_index().astype(str)
    for cells in table.columns, ["---"] * table.shape[1], *table.to_numpy():
        print("|", " | ".join(map(str, cells)), "|")
    print()


def cost() -> None:
    """Novelty's share of a fit on all of Fashion-MNIST, with 300 labels."""
    data, _ = load(DatasetSpec(base="fashion_mnist"))
    y = np.where(np.arange(len(data.y)) < 300, data.y, -1)
    start = time.process_time()
    model = AutoClassifier().fit(data.X, y)
    fitted = time.process_time()
    fit_novelty(Points(data.X), y, model.label_distributions_, model.held_out_distributions_)
    print(f"fit {fitted - start:.0f} CPU seconds, novelty {time.process_time() - fitted:.0f}")


def main() -> None:
    kinds = {name: kind for kind, names in KINDS.items() for name in names.split()}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", default=list(kinds))
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--cost", action="store_true", help="only time novelty on 70,000 rows")
    arguments = parser.parse_args()
    if arguments.cost:
        cost()
        return
    fits, doubts, withheld = [], [], []
    for name in arguments.datasets:
        trials = Trials(name, arguments.repeats)
        records, worst = trials.with_correct_labels()
        fits += [{"dataset": name, "kind": kinds.get(name, "other"), **row} for row in records]
        doubts.append({"dataset": name, "worst class": worst, "flips found": trials.flips_found()})
        if trials.classes > 2:
            withheld += [{"dataset": name, **row} for row in trials.with_a_class_withheld()]
    table = pd.DataFrame(fits)
    show(table[~table["kind"].str.endswith("images")].groupby("labels").mean(numeric_only=True))
    for key in "kind", "dataset":
        show(table.drop(columns="labels").groupby(key, sort=False).mean(numeric_only=True))
    show(pd.DataFrame(doubts).set_index("dataset"))
    if withheld:
        by_dataset = pd.DataFrame(withheld).groupby("dataset", sort=False).mean()
        by_dataset.loc["mean"] = by_dataset.mean()
        show(by_dataset)


if __name__ == "__main__":
    main()

"""Measure the accuracy interval, suspect labels and novelty, and print the tables as Markdown.

python benchmarks/advice.py [--loop | --cost] [--repeats N] [DATASET ...]

The labels are random, or with --loop chosen round by round.
"""

import argparse
import time
from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from sklearn.metrics import pairwise_distances, roc_auc_score

from lapweave import AutoClassifier
from lapweave.core.fit import Fit
from lapweave.core.points import Points
from lapweave.core.query import ask
from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec
from lapweave.estimators.advice import suspects
from lapweave.estimators.novelty import fit_novelty
from lapweave.labeling.summary import NOVEL_SHARE
from lapweave.numerics.arrays import Array, Labels
from lapweave.selection.accuracy import LEVEL

KINDS = {
    "design tables and sentences": "telco penguins titanic letters breast_cancer ionosphere glass "
    "wine horse_colic phoneme mammography banking77 clinc150",
    "other tables and sentences": "adult credit mushrooms sonar ecoli oil_spill pima sms_spam",
    "images": "digits coil20 usps yale_b orl pie",
}
LOOP_KINDS = {
    "design": "telco penguins titanic letters breast_cancer ionosphere glass wine horse_colic "
    "phoneme mammography banking77 digits coil20 usps yale_b orl cora",
    "other": "adult credit mushrooms sonar ecoli oil_spill pima sms_spam clinc150 pie citeseer",
}
PER_CLASS = {"banking77": 20, "clinc150": 10}  # which spares embedding all the sentences
ROWS = 1500
LABELS = 20, 50, 100, 300
FLIPPED = 0.05
POOL = 0.7  # of the rows may be asked for, which makes the repeats of a loop differ
ROUNDS = 5
DOUBLING = 20, 30, 40, 60, 80, 120, 160, 240, 320, 480, 640  # labels, for the expected gain
GAINS = 0, 1, 2, 4, 8, 100  # in points

Record = dict[str, float]


class Trials:
    """Fits on a sample of one dataset."""

    def __init__(self, name: str, repeats: int) -> None:
        data, _ = load(DatasetSpec(base=name, per_class=PER_CLASS.get(name)))
        self.rng, self.repeats = np.random.default_rng(0), repeats
        rows = self.rng.permutation(np.flatnonzero(data.y >= 0))[:ROWS]
        if data.edges is not None:  # a sample would cut most of a graph's edges
            rows = np.arange(len(data.y))
        self.points = Points(data.X[rows], data.edges)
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

    def accuracy(self, model: AutoClassifier, rows: Array) -> float:
        return np.mean((model.transduction_ == self.truth)[rows])

    def judged(self, model: AutoClassifier, y: Labels) -> Record:
        accuracy = self.accuracy(model, y < 0)
        labels = y[y >= 0]
        hits = model.classes_[model.held_out_distributions_.argmax(axis=1)] == labels
        hits &= np.bincount(labels)[labels] > 1
        low, high = model.accuracy_interval_
        plain_low, plain_high = binomtest(hits.sum(), len(hits)).proportion_ci(LEVEL, "wilson")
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


class Loops(Trials):
    """Fits to labels that an acquisition chooses."""

    def pool(self) -> Array:
        return self.rng.random(len(self.truth)) < POOL

    def rounds(
        self, acquisition: str, pool: Array, start: int, totals: Iterable[int]
    ) -> Iterator[tuple[AutoClassifier, Labels]]:
        """From so many random labels, the fit at each total that has an estimate."""
        y = self.draw(start) if start else np.full(len(self.truth), -1)
        fit = None
        for total in (total for total in totals if total < len(y) / 2):
            if count := total - np.sum(y >= 0):
                seed = int(self.rng.integers(2**31))
                rows = ask(acquisition, self.points, y, fit, count, allowed=pool, seed=seed)
                y[rows] = self.truth[rows]
            if len(set(y[y >= 0])) > 1:
                model = AutoClassifier().fit(self.points, y)
                fit = Fit(model.label_distributions_)
                if np.isfinite(model.estimated_accuracy_):
                    yield model, y

    def estimates(self) -> Iterator[dict[str, str | float]]:
        steps = np.arange(1, ROUNDS + 1)
        plans = {"rounds of ten": (0, 10 * steps), "20 random, 50 chosen": (20, range(20, 71, 10))}
        if self.classes >= 4:
            plans["rounds of one per class"] = 0, self.classes * steps
        for plan, acquisition, _ in product(plans, ["default", "uncertainty"], range(self.repeats)):
            start, totals = plans[plan]
            for model, y in self.rounds(acquisition, self.pool(), start, totals):
                if (labels := np.sum(y >= 0)) == start:
                    continue
                figures = self.judged(model, y)
                unseen = np.mean(~np.isin(self.truth[y < 0], model.classes_))
                yield {
                    "acquisition": acquisition,
                    "loop": plan,
                    "round": list(totals).index(labels) + (start == 0),
                    **{name: figures[name] for name in ("coverage", "width", "error")},
                    "plain error": figures["plain error"],
                    "unseen error": 100 * abs(model.unseen_share_ - unseen),
                    "suspected": 100 * self.doubted(model, y)[y >= 0].mean(),
                }

    def gains(self) -> Iterator[Record]:
        """The expected gain in points, and what twice the labels then gained.

        That is measured outside the pool, since labeling hard rows also leaves easier ones behind.
        """
        for _ in range(self.repeats):
            pool = self.pool()
            seen = {
                np.sum(y >= 0): (model.expected_gain_, self.accuracy(model, ~pool))
                for model, y in self.rounds("default", pool, 0, (10, *DOUBLING))
            }
            for labels, (expected, accuracy) in seen.items():
                if 2 * labels in seen:
                    gained = seen[2 * labels][1] - accuracy
                    yield {"expected": 100 * expected, "gained": 100 * gained}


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


def on_random_labels(kinds: dict[str, str], repeats: int) -> None:
    fits, doubts, withheld = [], [], []
    for name, kind in kinds.items():
        trials = Trials(name, repeats)
        records, worst = trials.with_correct_labels()
        fits += [{"dataset": name, "kind": kind, **row} for row in records]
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


def in_the_loop(kinds: dict[str, str], repeats: int) -> None:
    fits, gains = [], []
    for name, kind in kinds.items():
        loops = Loops(name, repeats)
        fits += [{"dataset": name, "kind": kind, **row} for row in loops.estimates()]
        if kind == "design":
            gains += loops.gains()
    table = pd.DataFrame(fits).astype({"round": str})
    for keys in ["kind", "acquisition"], ["acquisition", "loop"], ["round"], ["dataset"]:
        show(table.groupby(keys).mean(numeric_only=True))
    if gains:
        table = pd.DataFrame(gains)
        bins = table.groupby(pd.cut(table["expected"], GAINS, right=False).rename("range"))
        gained = bins["gained"].describe([0.1, 0.9])[["count", "mean", "10%", "90%"]]
        show(gained.assign(expected=bins["expected"].mean()))
        print(f"rank correlation {table.corr('spearman').iloc[0, 1]:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*")
    parser.add_argument("--repeats", type=int, help="10, or 2 in the loop")
    parser.add_argument("--loop", action="store_true", help="let acquisitions choose the labels")
    parser.add_argument("--cost", action="store_true", help="only time novelty on 70,000 rows")
    arguments = parser.parse_args()
    groups = LOOP_KINDS if arguments.loop else KINDS
    kinds = {name: kind for kind, names in groups.items() for name in names.split()}
    kinds = {name: kinds.get(name, "other") for name in arguments.datasets or kinds}
    if arguments.cost:
        cost()
    elif arguments.loop:
        in_the_loop(kinds, arguments.repeats or 2)
    else:
        on_random_labels(kinds, arguments.repeats or 10)


if __name__ == "__main__":
    main()

"""Compare `auto` with its peers and a tuned SVM, and print the tables as Markdown.

python benchmarks/accuracy.py [--repeats 10] [DATASET ...]
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import graphlearning
import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import NearestNeighbors
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import SVC

from lapweave.core.points import Points
from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec
from lapweave.methods.learners._auto.model import fit_auto
from lapweave.numerics.arrays import UNLABELED, Array, Features, Labels, as_features

DATASETS = ["digits", "coil20", "yale_b", "orl", "pie", "usps", "book_g241c", "book_g241d"]
DATASETS += ["book_digit1", "book_bci", "book_text", "book_usps", "book_coil"]
LABELS_PER_CLASS = 3, 10, 25
PEERS = "Laplace", "Poisson", "LabelSpreading"
K = 10
# In a ratio, smaller errors count as this many percent, or a perfect row would decide the mean.
FLOOR = 0.1

Rival = Callable[[Labels], Labels]


@dataclass(frozen=True)
class Row:
    """Means over the splits, in percent of the unlabeled points."""

    dataset: str
    labeled: int
    errors: dict[str, float]
    estimated_error: float
    calibration_error: float

    @property
    def best_peer(self) -> float:
        return min(self.errors[peer] for peer in PEERS)

    def ratio_to(self, error: float) -> float:
        return max(self.errors["auto"], FLOOR) / max(error, FLOOR)


def rivals(X: Features) -> dict[str, Rival]:
    # GraphLearning's own search is approximate, so it is handed the exact neighbors.
    lengths, indices = NearestNeighbors(n_neighbors=K + 1).fit(X).kneighbors(X)
    W = graphlearning.weightmatrix.knn(None, K, knn_data=(indices, lengths))
    # Its default Poisson solver does not converge on a graph in several pieces.
    solver = "conjugate_gradient" if connected_components(W)[0] == 1 else "gradient_descent"
    laplace, poisson = graphlearning.ssl.laplace(W), graphlearning.ssl.poisson(W, solver=solver)
    D = pairwise_distances(X) ** 2
    return {
        "Laplace": lambda y: laplace.fit_predict(np.flatnonzero(y >= 0), y[y >= 0]),
        "Poisson": lambda y: poisson.fit_predict(np.flatnonzero(y >= 0), y[y >= 0]),
        "LabelSpreading": lambda y: LabelSpreading("knn", n_neighbors=K).fit(X, y).transduction_,
        "SVM": lambda y: tuned_svm(D, y),
    }


def tuned_svm(D: Array, y: Labels) -> Labels:
    """An RBF machine whose width and C are cross-validated on the labeled points."""
    rows = np.flatnonzero(y >= 0)
    folds, searches = StratifiedKFold(min(5, np.bincount(y[rows]).min())), []
    for width in 1, 4, 1 / 4, 16, 64:
        similarities = np.exp(-D[:, rows] / (width * D.mean() / 2))
        search = GridSearchCV(SVC(kernel="precomputed"), {"C": [10, 1, 100, 1e4]}, cv=folds)
        searches.append((search.fit(similarities[rows], y[rows]), similarities))
    best, similarities = max(searches, key=lambda pair: pair[0].best_score_)
    return best.predict(similarities)


def splits(truth: Labels, labeled: int, repeats: int) -> Iterator[Labels]:
    rng = np.random.default_rng([2024, labeled])
    for _ in range(repeats):
        y = np.full(len(truth), UNLABELED)
        for label in np.unique(truth):
            members = np.flatnonzero(truth == label)
            y[rng.choice(members, min(labeled, len(members) - 1), replace=False)] = label
        yield y


def calibration_error(confidence: Array, right: Array, bins: int = 10) -> float:
    """The mean gap between confidence and accuracy, over bins of confidence."""
    which = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(which, confidence - right)).sum() / len(right))


def measure(name: str, repeats: int) -> Iterator[Row]:
    data, _ = load(DatasetSpec(base=name, per_class=400 if name == "usps" else None))
    X, truth = as_features(data.X), data.y
    points, others = Points(X), rivals(X)
    for labeled in sorted({min(n, int(np.bincount(truth).max()) - 1) for n in LABELS_PER_CLASS}):
        mistakes: dict[str, list[Array]] = {method: [] for method in ("auto", *others)}
        estimates, confidences = [], []
        for y in splits(truth, labeled, repeats):
            fit, hidden = fit_auto(points, y), y == UNLABELED
            estimates.append(1 - fit.estimated_accuracy)
            confidences.append(fit.scores[hidden].max(axis=1))
            mistakes["auto"].append((fit.scores.argmax(axis=1) != truth)[hidden])
            for method, predict in others.items():
                mistakes[method].append((predict(y) != truth)[hidden])
        wrong = np.concatenate(mistakes["auto"])
        yield Row(
            name,
            labeled,
            {method: 100 * float(np.mean(each)) for method, each in mistakes.items()},
            100 * float(np.mean(estimates)),
            100 * calibration_error(np.concatenate(confidences), ~wrong),
        )


def summarize(rows: list[Row]) -> str:
    def geometric_mean(ratios: list[float]) -> float:
        return float(np.exp(np.mean(np.log(ratios))))

    ratios = [row.ratio_to(row.best_peer) for row in rows]
    to_svm = [row.ratio_to(row.errors["SVM"]) for row in rows]
    worst = max(rows, key=lambda row: row.errors["auto"] - row.best_peer)
    misjudged = [abs(row.estimated_error - row.errors["auto"]) for row in rows]
    return (
        f"- Error against the best peer: geometric mean {geometric_mean(ratios):.2f}, "
        f"median {np.median(ratios):.2f}.\n"
        f"- Against the SVM: geometric mean {geometric_mean(to_svm):.2f}; "
        f"lower in {sum(ratio < 1 for ratio in to_svm)} of {len(rows)} rows.\n"
        f"- Worst deficit to the best peer: {worst.errors['auto'] - worst.best_peer:+.1f} points "
        f"({worst.dataset}, {worst.labeled} labels).\n"
        f"- The mean estimate of the error is off by {np.mean(misjudged):.1f} points on average; "
        f"calibration error {np.mean([row.calibration_error for row in rows]):.1f} points."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", default=DATASETS)
    parser.add_argument("--repeats", type=int, default=10)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # the peers warn of points that they cannot reach
    columns = ["labels", "auto", *PEERS, "SVM", "ratio", "estimate", "calibration"]
    print(f"Error in percent, over {arguments.repeats} splits:\n")
    print("| dataset |", " | ".join(columns), "|\n|---|" + "--:|" * len(columns))
    rows = []
    for row in (row for name in arguments.datasets for row in measure(name, arguments.repeats)):
        rows.append(row)
        errors = " | ".join(f"{error:.2f}" for error in row.errors.values())
        print(
            f"| {row.dataset} | {row.labeled} | {errors} | {row.ratio_to(row.best_peer):.3f} "
            f"| {row.estimated_error:.1f} | {row.calibration_error:.1f} |",
            flush=True,
        )
    print(f"\n{summarize(rows)}")


if __name__ == "__main__":
    main()

"""Pixels beside three pretrained networks, for the table of docs/datasets.md.

    python benchmarks/photos.py

It needs the `cnn` extra, and the datasets from LAPWEAVE_MIRROR or by download. Set
OMP_NUM_THREADS=1 for speeds on one core. Images whose activations are in the cache would distort
the speeds, so those are measured with an empty one.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from sklearn.linear_model import LogisticRegression

from lapweave.cli.example import create
from lapweave.core.method import Method
from lapweave.data.features.cnn import DINOV2
from lapweave.data.features.describe import describe
from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec
from lapweave.estimators.functions import as_points

FEATURES = ("pixels", "resnet18.a1_in1k", "resnet50.a1_in1k", DINOV2)
LABELS = (1, 3, 10)  # per class
DRAWS = 10


def saved(name, per_class, side, folder):
    """A sample of a catalog dataset as image files, gray, with this side."""
    data, encoder = load(DatasetSpec(base=name, per_class=per_class, size=side))
    for row, pixels in enumerate(data.X):
        path = folder / name / data.classes[data.y[row]] / f"{row}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        shape = encoder.items.image_shape or (side, side)
        Image.fromarray(np.rint(255 * pixels.reshape(shape)).astype(np.uint8)).save(path)
    return {"images": str(folder / name)}


def datasets(folder):
    create(folder)
    return {
        "scene15": {"base": "scene15", "per_class": 40},
        "coil20_images": {"base": "coil20_images", "per_class": 20},
        "orl_images": {"base": "orl_images", "classes": list(map(str, range(1, 21)))},
        "pie": {"base": "pie", "classes": list(map(str, range(1, 9))), "per_class": 30},
        "scene15 at 32 by 32": saved("scene15", 15, 32, folder),
        "fashion_mnist": saved("fashion_mnist", 20, 28, folder),
        "usps": saved("usps", 20, 16, folder),
        "drawings": {"images": str(folder / "data" / "example" / "drawings")},
    }


def draws(y, per_class):
    """Rows of labels, each of which shows so many random ones of every class."""
    rng = np.random.default_rng(0)
    splits = np.full((DRAWS, len(y)), -1)
    for shown in splits:
        for code in np.unique(y):
            shown[rng.choice(np.flatnonzero(y == code), per_class, replace=False)] = code
    return splits


def accuracies(X, y, splits):
    """The mean accuracy on the unlabeled rows, of a graph method and of logistic regression."""
    graph = [
        fit.scores.argmax(axis=1) for fit in Method.named("poisson").fit(as_points(X), splits, {})
    ]
    # One scale for all features, so that the penalty means the same for each.
    Z = (X - X.mean(axis=0)) / np.sqrt(X.var(axis=0).sum())
    model = LogisticRegression(C=100, max_iter=500)
    logistic = [model.fit(Z[shown >= 0], y[shown >= 0]).predict(Z) for shown in splits]
    return [(np.array(guesses) == y)[splits < 0].mean() for guesses in (graph, logistic)]


def images_per_second(features):
    """From the difference between two samples, so that loading the network does not count."""
    items = load(DatasetSpec(base="scene15", per_class=5))[1].items
    spec, seconds = DatasetSpec(base="scene15", features=features), []
    for count in (5, 5, 75):  # the first run also imports the libraries
        with TemporaryDirectory() as empty:
            start = time.process_time()
            describe(items.take(np.arange(count)), spec, Path(empty))
            seconds.append(time.process_time() - start)
    return (75 - 5) / (seconds[2] - seconds[1])


def main():
    print("accuracy of poisson / logistic regression, with", LABELS, "labels per class")
    with TemporaryDirectory() as folder:
        for title, keys in datasets(Path(folder)).items():
            for features in FEATURES:
                data, _ = load(DatasetSpec(**keys, features=features))
                counts = [count for count in LABELS if count < np.bincount(data.y).min()]
                results = [accuracies(data.X, data.y, draws(data.y, count)) for count in counts]
                cells = " | ".join(f"{100 * a:.0f} / {100 * b:.0f}" for a, b in results)
                print(f"| {title} ({len(data.y)}) | {features} | {cells} |", flush=True)
    for features in FEATURES:
        print(f"{features}: {images_per_second(features):.0f} images per CPU second", flush=True)


if __name__ == "__main__":
    main()

"""The digits that ship with scikit-learn, with gray levels from 0 to 16."""

from pathlib import Path

from lapweave.data.catalog.entries import Entry
from lapweave.data.dataset import Items


def read(folder: Path, entry: Entry) -> Items:
    from sklearn.datasets import load_digits

    X, y = load_digits(return_X_y=True)
    return Items("rows", X, list(map(str, y)), image_shape=(8, 8))

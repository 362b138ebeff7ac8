"""The digits that ship with scikit-learn, with gray levels from 0 to 16."""

from importlib.metadata import distribution
from pathlib import Path

import numpy as np

from lapweave.data.catalog.entries import Entry
from lapweave.data.dataset import Items


def read(folder: Path, entry: Entry) -> Items:
    # Importing scikit-learn, for `load_digits`, would take far longer than reading its file.
    file = distribution("scikit-learn").locate_file("sklearn/datasets/data/digits.csv.gz")
    table = np.loadtxt(str(file), delimiter=",")
    X, y = np.ascontiguousarray(table[:, :-1]), table[:, -1].astype(int)
    return Items("rows", X, list(map(str, y)), image_shape=(8, 8))

"""A MATLAB file of 32 by 32 images, one per row in column-major order."""

from io import BytesIO
from pathlib import Path

from scipy.io import loadmat

from lapweave.data.catalog.entries import Entry
from lapweave.data.dataset import Items
from lapweave.data.io.listing import file_ending_in


def read(folder: Path, entry: Entry) -> Items:
    file = loadmat(BytesIO(file_ending_in(folder, ".mat").read()))
    X, y = (file["X"], file["Y"]) if "X" in file else (file["fea"], file["gnd"])
    X = X.reshape(-1, 32, 32).transpose(0, 2, 1).reshape(len(X), -1)
    labels = [str(int(label)) for label in y.ravel()]
    return Items("rows", X / 255 if X.max() > 1 else X, labels, image_shape=(32, 32))

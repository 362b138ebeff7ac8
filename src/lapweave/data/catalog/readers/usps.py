"""The USPS digits: the training images, then the test images."""

from io import BytesIO
from pathlib import Path

import h5py
import numpy as np

from lapweave.data.catalog.entries import Entry
from lapweave.data.dataset import Items
from lapweave.data.io.listing import file_ending_in


def read(folder: Path, entry: Entry) -> Items:
    with h5py.File(BytesIO(file_ending_in(folder, ".h5").read())) as file:
        parts = ("train", "test")
        X, y = (np.concatenate([file[p][name][:] for p in parts]) for name in ("data", "target"))
        ids = [f"{part}/{row}" for part in parts for row in range(len(file[part]["data"]))]
    return Items("rows", X, list(map(str, y)), ids, image_shape=(16, 16))

"""The USPS digits: the training images, then the test images."""

from io import BytesIO
from pathlib import Path

import h5py
import numpy as np

from lapweave.data.catalog.entries import Entry
from lapweave.data.dataset import Items
from lapweave.data.io.listing import only_member


def read(folder: Path, entry: Entry) -> Items:
    with h5py.File(BytesIO(only_member(folder, ".h5").read())) as file:
        parts = {
            part: (file[part]["data"][:], file[part]["target"][:]) for part in ("train", "test")
        }
    X, y = (np.concatenate(arrays) for arrays in zip(*parts.values(), strict=True))
    ids = [f"{part}/{row}" for part, (images, _) in parts.items() for row in range(len(images))]
    return Items("rows", X, list(map(str, y)), ids, image_shape=(16, 16))

"""Fashion-MNIST's IDX files: the training images, then the test images."""

import gzip
from pathlib import Path

import numpy as np

from lapweave.data.catalog.entries import Entry
from lapweave.data.dataset import Items
from lapweave.data.io.listing import file_ending_in


def read(folder: Path, entry: Entry) -> Items:
    def joined(kind: str, header: int) -> np.ndarray:
        files = [file_ending_in(folder, f"{part}-{kind}-ubyte.gz") for part in ("train", "t10k")]
        return np.frombuffer(b"".join(gzip.decompress(f.read())[header:] for f in files), np.uint8)

    X = joined("images-idx3", 16).reshape(-1, 784) / 255
    y = joined("labels-idx1", 8)
    ids = [f"{'train' if row < 60_000 else 'test'}/{row}" for row in range(len(y))]
    return Items("rows", X, list(map(str, y)), ids, image_shape=(28, 28))

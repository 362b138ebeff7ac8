"""An image as its gray levels."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from lapweave._utils.memory import require_memory
from lapweave._utils.progress import progress
from lapweave.data.features.images import ImageReader
from lapweave.data.io.listing import DataFile


def describe(files: Sequence[DataFile], reader: ImageReader, size: int) -> np.ndarray:
    """Gray, resized to `size` by `size`, flattened, in [0, 1]."""
    require_memory(9 * len(files) * size**2, f"{len(files):,} images as pixels", "lower `size`")
    X = np.empty((len(files), size**2))
    for row, file in enumerate(progress(files, "images")):
        gray = reader.open(file, "L")
        image, white = (gray, 255) if isinstance(gray, Image.Image) else (Image.fromarray(gray), 1)
        X[row] = np.asarray(image.resize((size, size), Image.Resampling.BILINEAR)).ravel() / white
    return X

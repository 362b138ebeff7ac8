"""An image as its gray levels."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from lapweave.datasets.members import Member
from lapweave.features.images import ImageReader
from lapweave.memory import require_memory
from lapweave.progress import progress


def describe(files: Sequence[Member], reader: ImageReader, size: int) -> np.ndarray:
    """Gray, resized to `size` by `size`, flattened, in [0, 1]."""
    require_memory(9 * len(files) * size**2, f"{len(files):,} images as pixels", "lower `size`")
    X = np.empty((len(files), size**2))
    for row, file in enumerate(progress(files, "images")):
        gray = reader.open(file, "L")
        image, white = (gray, 255) if isinstance(gray, Image.Image) else (Image.fromarray(gray), 1)
        X[row] = np.asarray(image.resize((size, size), Image.Resampling.BILINEAR)).ravel() / white
    return X

"""An image as its gray levels."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from lapweave.datasets.members import Member
from lapweave.features.images import open_image
from lapweave.memory import require_memory
from lapweave.progress import progress


def describe(files: Sequence[Member], size: int) -> np.ndarray:
    """Gray, resized to `size` by `size`, flattened, in [0, 1]."""
    require_memory(9 * len(files) * size**2, f"{len(files):,} images as pixels", "lower `size`")
    images = (open_image(file, "L") for file in progress(files, "images"))
    resized = [
        np.asarray(image.resize((size, size), Image.Resampling.BILINEAR)) for image in images
    ]
    return np.reshape(resized, (len(files), -1)) / 255

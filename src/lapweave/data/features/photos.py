"""Telling photos from other images, and choosing their features."""

from collections.abc import Sequence

import numpy as np

from lapweave.data.features import cnn
from lapweave.data.features.images import ImageReader
from lapweave.data.io.listing import DataFile
from lapweave.data.spec import DatasetSpec

# docs/datasets.md has the measurements behind these limits, and behind the choice of network.
LEAST_SIDE = 24  # pixels
FEW_SHADES = 16
SAMPLE = 25  # images


def choose_features(
    spec: DatasetSpec, files: Sequence[DataFile], may_use_network: bool
) -> tuple[DatasetSpec, list[str]]:
    """The spec with the features of these images named, and a note on the choice.

    Features that the user named are kept. Otherwise they are pixels, but for photos if a network
    is allowed and installed.
    """
    if spec.networks:
        return spec, []
    is_open = may_use_network and not spec.feature_names
    if not are_photos(files):
        note = "Described the images by their pixels, since most are tiny or have few shades."
        return spec, [note] if is_open else []
    if is_open and cnn.is_installed():
        note = (
            f"Described the photos by the pretrained network {cnn.DINOV2}. For aligned and evenly "
            "lit crops, such as faces, --features pixels is faster and may be better."
        )
        return spec.model_copy(update={"features": cnn.DINOV2}), [note]
    steps = [] if cnn.is_installed() else ["install the `cnn` extra"]
    steps += [] if is_open else [f"give {cnn.DINOV2} as `features`"]
    return spec, [
        "Described the photos by their pixels, which is likely to be poor unless they are aligned "
        f"crops. For a pretrained network, {' and '.join(steps)}."
    ]


def are_photos(files: Sequence[DataFile]) -> bool:
    """Whether at least half of a sample are neither tiny nor drawn in a few shades of gray."""
    sample = files[:: 1 + (len(files) - 1) // SAMPLE]
    reader = ImageReader(sample)
    images = (np.asarray(reader.open(file, "L")) for file in sample)
    count = sum(min(gray.shape) >= LEAST_SIDE and _has_many_shades(gray) for gray in images)
    return 2 * count >= len(sample)


def _has_many_shades(gray: np.ndarray) -> bool:
    step = 1 + min(gray.shape) // 256  # sorting all the pixels of a large photo would take long
    return len(np.unique(gray[::step, ::step])) > FEW_SHADES

"""Opening images: rotated by their EXIF tag, without transparency, on one brightness scale."""

from collections.abc import Sequence
from functools import cached_property
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from lapweave.data.features.levels import deep_levels
from lapweave.data.io.damage import reading
from lapweave.data.io.listing import DataFile
from lapweave.numerics.arrays import Array

LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # ITU-R 601, as in Pillow
SUBFILE_TYPE = 254  # a TIFF tag
PREVIEW_OR_MASK = 0b101

Scales = dict[bool, tuple[float, float]]


class ImageReader:
    """Opens images. Those with over 8 bits share one brightness scale, fitted on `files`."""

    def __init__(self, files: Sequence[DataFile], scales: Scales | None = None) -> None:
        self.files = files
        if scales:  # those of earlier files
            self.scales = scales

    def open(self, file: DataFile, mode: str) -> Image.Image | Array:
        """The image in `mode` (L or RGB). With over 8 bits, it is an array from 0 to 1."""
        with reading(f"the image {file.path}"):
            data = file.read()
            _require_one_picture(Image.open(BytesIO(data)))
            image = Image.open(BytesIO(data))
            if (deep := deep_levels(data, image)) is None:
                return _opaque(ImageOps.exif_transpose(image)).convert(mode)
        levels, opacity = deep
        black, span = self.scales[levels.dtype.kind == "f"]
        colors = ((levels.astype(float) - black) / span).astype(np.float32)
        if opacity is not None:
            colors = _composited(colors, opacity.astype(np.float32))
        return _luma(colors) if mode == "L" else colors * np.ones(3, np.float32)

    @cached_property
    def scales(self) -> Scales:
        """The black level and the range up to white, for integers (False) and floats (True).

        A file seldom says how many of its bits are in use, and scaling each image by its own
        range would make dark and bright ones alike. So one scale serves all the files.
        """
        extremes: dict[bool, list[float]] = {False: [], True: []}
        for file in self.files:
            with reading(f"the image {file.path}"):
                data = file.read()
                deep = deep_levels(data, Image.open(BytesIO(data)))
            if deep is not None:
                levels = deep[0]
                extremes[levels.dtype.kind == "f"] += [float(levels.min()), float(levels.max())]
        # Cameras have an even number of bits, and floating point most often runs from 0 to 1.
        return {
            False: _scale(extremes[False] or [65535], depths=range(8, 35, 2)),
            True: _scale(extremes[True] or [1], depths=range(1, 130)),
        }


def _scale(levels: list[float], depths: range) -> tuple[float, float]:
    """Black is 0 or the lowest level; the range is that of the smallest bit depth that fits."""
    black = min(0, *levels)
    return black, next(2.0**bits - 1 for bits in depths if 2**bits - 1 >= max(levels) - black)


def _require_one_picture(image: Any) -> None:
    if image.format == "TIFF":
        pages: Any = ImageSequence.Iterator(image)
        kinds = [page.tag_v2.get(SUBFILE_TYPE, 0) for page in pages]
        count = 1 + sum(not kind & PREVIEW_OR_MASK for kind in kinds[1:])
    else:  # a camera's JPEG may carry previews and depth maps, as MPO
        count = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
    if count > 1:
        raise ValueError(f"it has {count} pages or frames; save each one that you want as a file")


def _opaque(image: Image.Image) -> Image.Image:
    if not image.has_transparency_data:
        return image
    image = image.convert("RGBA")
    if image.getchannel("A").getextrema()[0] == 255:
        return image
    pixels = np.asarray(image, np.float32) / 255
    colors = _composited(pixels[..., :3], pixels[..., 3])
    return Image.fromarray(np.rint(255 * colors).astype(np.uint8))


def _composited(colors: Array, opacity: Array) -> Array:
    """Composite on white, or on black if the picture is too pale to show on white."""
    luma = _luma(colors)
    contrast_on_white, contrast_on_black = (opacity * (1 - luma)).max(), (opacity * luma).max()
    background = 0 if 3 * contrast_on_white < contrast_on_black else 1
    return background + opacity[..., None] * (colors - background)


def _luma(colors: Array) -> Array:
    return colors @ LUMA if colors.shape[2] == 3 else colors[..., 0]

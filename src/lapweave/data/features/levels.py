"""The pixel values of images with over 8 bits per channel, which Pillow would clip or truncate."""

import re
import sys
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image, ImageOps
from PIL.TiffImagePlugin import BITSPERSAMPLE, PLANAR_CONFIGURATION, SAMPLEFORMAT

from lapweave.numerics.arrays import Array

SIGNED = 2  # a TIFF's sample format
SEPARATE_PLANES = 2
# Pillow keeps the high byte of a 16-bit color. Told the opposite byte order, it keeps the low one.
OPPOSITE = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}


def deep_levels(data: bytes, image: Any) -> tuple[Array, Array | None] | None:
    """Levels as rows by columns by 1 or 3 channels, and any opacity; None for an 8-bit image.

    `image` is `data` as Pillow opened it, not yet loaded.
    """
    levels = _gray(image) if len(image.getbands()) == 1 else _color(data, image)
    if levels is None:
        return None
    if levels.shape[2] in (2, 4):
        return levels[..., :-1], levels[..., -1] / 65535
    if "transparency" in image.info:
        return levels, (levels != image.info["transparency"]).any(axis=2).astype(float)
    return levels, None


def _gray(image: Any) -> Array | None:
    is_tiff = image.format == "TIFF"
    is_signed = is_tiff and SIGNED in image.tag_v2.get(SAMPLEFORMAT, ())
    if image.mode[0] not in "IF" and not is_signed:
        return None
    levels = _upright(image)[..., None]
    if not np.isfinite(levels).all():
        raise ValueError("some pixels are NaN or infinite")
    # Pillow takes all 8-bit integers for unsigned, and all 32-bit ones for signed.
    if image.mode == "L":
        return levels.view(np.int8)
    return levels.view(np.uint32) if image.mode == "I" and is_tiff and not is_signed else levels


def _color(data: bytes, image: Any) -> Array | None:
    if image.format == "PPM":
        return _portable_pixmap(data, image)
    if image.format == "TIFF":
        tags = image.tag_v2
        if 16 in tags[BITSPERSAMPLE] and tags.get(PLANAR_CONFIGURATION) == SEPARATE_PLANES:
            raise ValueError("its 16-bit colors are in separate planes; save them interleaved")
    elif image.format != "PNG":
        return None
    arguments = image.tile[0].args
    layout = arguments if isinstance(arguments, str) else arguments[0]
    if layout == "LA;16B":
        return _unpacked(data, "RGBA").view(">u2")
    if not re.fullmatch("RGB[AX]?;16[BLN]", layout):
        return None
    low = _unpacked(data, layout[:-1] + OPPOSITE[layout[-1]])
    return _upright(image).astype(np.uint16) << 8 | low


def _portable_pixmap(data: bytes, image: Any) -> Array | None:
    decoder, _, start, arguments = image.tile[0]
    if decoder == "raw" or (white := arguments[-1]) < 256:
        return None
    shape = image.height, image.width, 3
    if decoder == "ppm_plain":
        levels = np.array(data[start:].split()).astype(int)
    else:
        levels = np.frombuffer(data, ">u2", int(np.prod(shape)), start)
    # Pillow scales a gray file's stated maximum to 16 bits likewise.
    return np.rint(levels * (65535 / white)).astype(np.uint16).reshape(shape)


def _unpacked(data: bytes, layout: str) -> Array:
    """The image, decoded as if its bytes had this layout (a "raw mode" of Pillow's)."""
    image: Any = Image.open(BytesIO(data))
    image.tile = [
        tile._replace(args=layout if isinstance(tile.args, str) else (layout, *tile.args[1:]))
        for tile in image.tile
    ]
    return _upright(image)


def _upright(image: Image.Image) -> Array:
    return np.asarray(ImageOps.exif_transpose(image))

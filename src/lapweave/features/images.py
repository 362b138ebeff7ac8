"""Opening an image the way a viewer shows it."""

from io import BytesIO

import numpy as np
from PIL import Image, ImageOps

from lapweave.datasets.members import Member
from lapweave.errors import InputError


def open_image(file: Member, mode: str) -> Image.Image:
    try:
        image = ImageOps.exif_transpose(Image.open(BytesIO(file.read())))
        # Pillow clips deep images to 255 rather than scaling them.
        if image.mode.startswith("I"):
            image = Image.fromarray(np.round(np.asarray(image) / 257).astype(np.uint8))
        elif image.mode == "F":
            raise ValueError("floating-point pixels have no fixed range; save it as 8 or 16 bits")
        return image.convert(mode)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"cannot read the image {file.path}: {error}") from error

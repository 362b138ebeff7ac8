"""One picture of the images or meshes that are asked about, numbered as in `label_next`."""

import hashlib
from collections.abc import Callable
from functools import partial
from itertools import count
from math import ceil, sqrt
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo

from lapweave._utils.text import legible
from lapweave.data.dataset import Items
from lapweave.data.features.images import ImageReader
from lapweave.data.io.folders import SHEET_ENDING, SHEET_MARK
from lapweave.data.io.listing import DataFile
from lapweave.labeling.extras import Extra
from lapweave.labeling.summary import spreadsheet_row

MOST_PICTURES = 300
MOST_COLUMNS = 10
SIDE, MARGIN, CAPTION = 200, 12, 48  # in pixels
PAPER, INK = "#e8e8e8", "#202020"


def contact_sheet(items: Items, rows: list[int], output: Path, taken: list[Path]) -> Extra:
    """It goes beside the `output`, and avoids the paths that are `taken` by other outputs."""
    path = _place_beside(output, taken)
    which = f"the first {MOST_PICTURES}" if len(rows) > MOST_PICTURES else "the"
    line = f"Wrote {legible(path)}, with pictures of {which} rows to label."
    return Extra(path, partial(_draw, items, rows[:MOST_PICTURES]), [line])


def _place_beside(output: Path, taken: list[Path]) -> Path:
    """The first name that is free, or holds an earlier sheet that nobody has changed."""
    stem = f"{output.stem}{SHEET_ENDING}"
    names = (output.with_name(f"{stem}{f'-{n}' * (n > 1)}.png") for n in count(1))
    others = [path.resolve() for path in taken]
    return next(name for name in names if name.resolve() not in others and _is_free(name))


def _is_free(path: Path) -> bool:
    if path.is_symlink() or not path.exists():
        return not path.is_symlink()
    try:
        with Image.open(path) as picture:
            return SHEET_MARK in picture.info and picture.info[SHEET_MARK] == _digest(picture)
    except (OSError, Image.DecompressionBombError):
        return False


def _draw(items: Items, rows: list[int], path: Path) -> None:
    columns = min(len(rows), max(5, ceil(sqrt(len(rows)))), MOST_COLUMNS)
    width, height = SIDE + MARGIN, SIDE + CAPTION + MARGIN
    size = columns * width + MARGIN, ceil(len(rows) / columns) * height + MARGIN
    sheet, picture_of = Image.new("RGB", size, PAPER), _pictures(items)
    draw, large, small = ImageDraw.Draw(sheet), _font(22), _font(13)
    for place, row in enumerate(rows):
        left, top = MARGIN + place % columns * width, MARGIN + place // columns * height
        sheet.paste(_fitted(picture_of(items.content[row])), (left, top))
        baseline = top + SIDE + 24
        draw.text((left, baseline), str(place + 1), INK, large, "ls")
        draw.text((left + SIDE, baseline), f"row {spreadsheet_row(row)}", INK, small, "rs")
        draw.text((left, baseline + 18), _ending_of(items.ids[row], small), INK, small, "ls")
    mark = PngInfo()
    mark.add_text(SHEET_MARK, _digest(sheet))
    sheet.save(path, pnginfo=mark)


def _pictures(items: Items) -> Callable[[DataFile], Image.Image | np.ndarray]:
    """A function from a file to an image, or to its levels from 0 to 1."""
    if items.kind == "meshes":
        from lapweave.data.features.meshes import silhouette

        return lambda file: silhouette(file, SIDE // 2)
    reader = ImageReader(items.content)
    return lambda file: reader.open(file, "RGB")


def _fitted(picture: Image.Image | np.ndarray) -> Image.Image:
    if isinstance(picture, np.ndarray):
        picture = Image.fromarray(np.rint(255 * picture.clip(0, 1)).astype(np.uint8))
    scale = SIDE / max(picture.size)
    picture = picture.convert("RGB").resize([max(1, round(scale * side)) for side in picture.size])
    tile = Image.new("RGB", (SIDE, SIDE), PAPER)
    tile.paste(picture, ((SIDE - picture.width) // 2, (SIDE - picture.height) // 2))
    return tile


def _font(size: int) -> ImageFont.FreeTypeFont:
    """Matplotlib's font, since Pillow's own lacks most letters outside English."""
    from matplotlib import get_data_path

    return ImageFont.truetype(Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf"), size)


def _ending_of(name: str, font: ImageFont.FreeTypeFont) -> str:
    """As much as fits under a picture. Files' names differ most at their ends."""
    name = " ".join(name.split())
    endings = [name, *(f"…{name[start:]}" for start in range(1, len(name)))]
    return next(ending for ending in endings if font.getlength(ending) <= SIDE)


def _digest(picture: Image.Image) -> str:
    return hashlib.sha256(picture.tobytes()).hexdigest()

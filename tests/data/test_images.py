"""Transparent, deep and many-paged images."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from helpers import load
from PIL import Image

from lapweave._utils.errors import InputError
from lapweave.data import loading
from lapweave.data.spec import DatasetSpec

pytestmark = pytest.mark.usefixtures("in_tmp")
STROKE = np.eye(4, dtype=np.uint8)
RAMP = np.arange(16).reshape(4, 4)


def pixels():
    return load(images=".", size=4).X.reshape(-1, 4, 4)


def write_png(name, levels):
    """16 bits with 2 to 4 channels, which Pillow cannot write. Rows use the Sub filter."""
    raw = levels.astype(">u2").view(np.uint8)
    rows = b"".join(b"\1" + row.tobytes() for row in np.diff(raw, axis=1, prepend=np.uint8(0)))
    header = struct.pack(">IIBBxxx", 4, 4, 16, {2: 4, 3: 2, 4: 6}[levels.shape[2]])
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND"]
    framed = [struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks]
    Path(name).write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))


def write_tiff(name, levels, order="<", compress=False):
    """Any sample type, in one strip."""
    data = levels.astype(levels.dtype.newbyteorder(order)).tobytes()
    data = zlib.compress(data) if compress else data
    channels, kind = levels.size // 16, "uif".index(levels.dtype.kind) + 1
    tags = {256: 4, 257: 4, 258: 8 * levels.itemsize, 259: 8 if compress else 1}
    tags |= {262: 1 + (channels > 1), 273: 8, 277: channels, 278: 4, 279: len(data), 339: kind}
    start = {"<": b"II", ">": b"MM"}[order] + struct.pack(f"{order}HI", 42, 8 + len(data))
    entries = b"".join(struct.pack(f"{order}HHIHxx", tag, 3, 1, v) for tag, v in tags.items())
    Path(name).write_bytes(start + data + struct.pack(f"{order}H", len(tags)) + entries + bytes(4))


@pytest.mark.parametrize(("ink", "expected"), [(0, 1 - STROKE), (255, STROKE)])
def test_black_and_white_strokes_show_on_a_transparent_ground(ink, expected):
    gray_alpha = Image.fromarray(np.dstack([np.full_like(STROKE, ink), 255 * STROKE]))
    gray_alpha.save("gray.png")
    gray_alpha.convert("RGBA").save("color.png")
    gray_alpha.convert("RGBA").save("color.tif")
    palette = Image.fromarray(STROKE)
    palette.putpalette([ink] * 6)
    palette.save("palette.png", transparency=0)
    Image.fromarray(np.uint8(np.where(STROKE, ink, 7))).save("keyed.png", transparency=7)
    write_png("deep.png", np.asarray(gray_alpha, int) * 257)
    write_png("deep color.png", np.asarray(gray_alpha.convert("RGBA"), int) * 257)
    np.testing.assert_allclose(pixels(), [expected] * 7, atol=1e-6)


def test_faint_strokes_are_blended_and_hidden_colors_do_not_matter(rng):
    colors = rng.integers(0, 256, (4, 4), dtype=np.uint8) * (1 - STROKE)
    Image.fromarray(np.dstack([colors, 51 * STROKE])).save("faint.png")
    np.testing.assert_allclose(pixels()[0], 1 - 0.2 * STROKE)


@pytest.mark.parametrize(
    ("kind", "black", "white"),
    [
        ("u2", 0, 255),
        ("u2", 0, 4095),
        ("u2", 0, 65535),
        ("i1", -128, 127),
        ("i2", -1024, 3071),
        ("i2", -32768, 32767),
        ("i4", 0, 2**20 - 1),
        ("i4", -(2**31), 2**31 - 1),
        ("u4", 0, 2**32 - 1),
        ("f4", 0, 1),
    ],
)
def test_deep_images_keep_their_levels_on_one_scale_for_the_folder(kind, black, white):
    bright = (black + RAMP / 15 * (white - black)).astype(kind)
    dark = (black + RAMP / (64 if kind == "f4" else 1)).astype(kind)
    write_tiff("bright.tif", bright)
    write_tiff("dark.tif", dark)
    expected = (np.array([bright, dark], float) - black) / (white - black)
    np.testing.assert_allclose(pixels(), expected, rtol=1e-6)


def test_sixteen_bit_color_keeps_its_low_byte():
    levels = np.dstack([RAMP * 273, RAMP, 4095 - RAMP]).astype(np.uint16)
    write_png("a.png", levels)
    for number, (order, compress) in enumerate([("<", 0), (">", 0), ("<", 1), (">", 1)]):
        write_tiff(f"{number}.tif", levels, order, compress)
    Path("a.ppm").write_bytes(b"P6 4 4 65535\n" + levels.astype(">u2").tobytes())
    Path("b.ppm").write_text("P3 4 4 65535\n" + " ".join(map(str, levels.ravel())))
    np.testing.assert_allclose(pixels(), [levels @ [0.299, 0.587, 0.114] / 4095] * 7, rtol=1e-6)


def test_new_images_take_the_scale_of_the_labeled_ones():
    Image.fromarray(np.uint16(RAMP * 273)).save("bright.png")
    _, encoder = loading.load(DatasetSpec(images=".", size=4))
    Path("new").mkdir()
    Image.fromarray(np.uint16(RAMP)).save("new/dark.png")
    _, X = encoder.load_new(Path("new"))
    np.testing.assert_array_equal(X[0], pixels()[1].ravel())


@pytest.mark.parametrize("suffix", ["tif", "gif", "png", "webp"])
def test_a_stack_or_animation_is_not_read_as_its_first_page(suffix):
    first, *rest = (Image.new("L", (4, 4), shade) for shade in (0, 100, 200))
    first.save(f"a.{suffix}", save_all=True, append_images=rest)
    with pytest.raises(InputError, match=f"a.{suffix}: it has 3 pages or frames"):
        pixels()


def test_embedded_previews_are_not_pages():
    image, preview = Image.new("L", (4, 4), 255), Image.new("L", (2, 2))
    image.save("a.jpg", "MPO", save_all=True, append_images=[preview])
    preview = preview.copy()
    preview.encoderinfo = {"tiffinfo": {254: 1}}
    image.save("b.tif", save_all=True, append_images=[preview])
    np.testing.assert_array_equal(pixels(), np.ones((2, 4, 4)))

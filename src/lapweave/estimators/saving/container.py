"""The zip file: a manifest in JSON, and an .npy file for each array."""

import json
import math
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from lapweave._utils.errors import InputError
from lapweave._utils.memory import memory_limit
from lapweave._utils.version import __version__
from lapweave.estimators.saving.catalog import VERSION
from lapweave.estimators.saving.trees import ARRAY_KINDS
from lapweave.numerics.arrays import Array

MANIFEST = "lapweave-model.json"
FIRST_NAME_AT = 30  # bytes into a zip file
MEMORY_PER_JSON_BYTE = 50


def starts_like_a_model(path: Path) -> bool:
    """Whether the manifest comes first. That tells even a truncated model from another file."""
    with path.open("rb") as file:
        return file.read(FIRST_NAME_AT + len(MANIFEST))[FIRST_NAME_AT:] == MANIFEST.encode()


def require_replaceable(path: Path) -> None:
    """A model takes the place of an earlier model or an empty file, and of nothing else."""
    if path.is_file() and (not path.stat().st_size or starts_like_a_model(path)):
        return
    if path.exists():
        raise InputError(f"{path} exists and is not a saved model; choose another name")


def write(path: Path, model: Any, arrays: Mapping[str, Array]) -> None:
    """The same model always gives the same bytes."""
    manifest = {"format": VERSION, "lapweave": __version__, "model": model}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        with packed.open(MANIFEST, "w") as file:
            file.write(json.dumps(manifest, allow_nan=False).encode())
        for name, array in arrays.items():
            with packed.open(name, "w", force_zip64=True) as file:
                np.lib.format.write_array(file, array, version=(1, 0), allow_pickle=False)


def read(path: Path) -> tuple[Any, dict[str, Array]]:
    """What `write` was given. Each part's checksum is tested as it is read."""
    if not path.is_file():
        raise InputError(f"{path} does not exist, or is not a file")
    foreign = f"{path} is not a model that lapweave saved"
    if not zipfile.is_zipfile(path):
        raise InputError(
            f"{path} is cut short or damaged" if starts_like_a_model(path) else foreign
        )
    with zipfile.ZipFile(path) as packed:
        if MANIFEST not in packed.namelist():
            raise InputError(foreign)
        _require_room(path, packed)
        with packed.open(MANIFEST) as file:
            manifest = json.loads(file.read(packed.getinfo(MANIFEST).file_size))
        if manifest["format"] > VERSION:
            raise InputError(
                f"{path} has format {manifest['format']}, from lapweave {manifest['lapweave']}; "
                f"this is {__version__}, which reads up to format {VERSION}. Upgrade lapweave"
            )
        entries = [entry for entry in packed.infolist() if entry.filename != MANIFEST]
        return manifest["model"], {entry.filename: _array(packed, entry) for entry in entries}


def _require_room(path: Path, packed: zipfile.ZipFile) -> None:
    entries = packed.infolist()
    # Python unpacks other methods without regard to the size that the file states.
    if any(e.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in entries):
        raise ValueError("it is not compressed as a model is")
    size = sum(entry.file_size for entry in entries)
    size += MEMORY_PER_JSON_BYTE * packed.getinfo(MANIFEST).file_size
    if size > memory_limit():
        raise InputError(f"{path} would unpack to {size / 1e9:,.1f} GB, more than the memory here")


def _array(packed: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Array:
    with packed.open(entry) as file:
        if np.lib.format.read_magic(file) != (1, 0):
            raise ValueError(f"{entry.filename} is not an array of a model")
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
        if dtype.kind not in ARRAY_KINDS or not dtype.itemsize:
            raise ValueError(f"{entry.filename} holds values of the type {dtype}")
        is_whole = math.prod(shape) * dtype.itemsize == entry.file_size - file.tell()
        if not is_whole or max(shape, default=0) > entry.file_size:
            raise ValueError(f"{entry.filename} does not hold an array of the shape {shape}")
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)

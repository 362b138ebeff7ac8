"""Reading a catalog dataset, and checking that the copy is complete."""

from collections import Counter
from importlib import import_module
from pathlib import Path

from lapweave._utils.errors import InputError
from lapweave.data.catalog.download import obtain
from lapweave.data.catalog.entries import Entry
from lapweave.data.dataset import Items
from lapweave.data.io.damage import reading


def catalog_items(entry: Entry, data: Path) -> Items:
    return _read(entry, fetch(entry, data))


def fetch(entry: Entry, data: Path) -> Path:
    """The folder with the dataset's files, which are downloaded if need be."""
    return obtain(entry, data, lambda folder: _read(entry, folder))


def _read(entry: Entry, folder: Path) -> Items:
    reader = import_module(f"lapweave.data.catalog.readers.{entry['reader']}")
    with reading(f"{entry['name']} from {folder}"):
        items: Items = reader.read(folder, entry)
    sizes = sorted(Counter(filter(None, items.labels)).values()) or [0]
    counts = "{} points in {} classes of {} to {}"
    found = counts.format(len(items.labels), len(set(items.labels) - {None}), sizes[0], sizes[-1])
    extremes = entry.get("class_sizes", (sizes[0], sizes[-1]))
    if found != (expected := counts.format(entry["points"], entry["classes"], *extremes)):
        raise InputError(
            f"{folder} is not a complete copy of {entry['name']}: it has {found}, not {expected}; "
            "move that folder elsewhere, and the dataset is downloaded again"
        )
    return items

"""Reading a catalog dataset, and checking that the copy is whole."""

from collections import Counter
from importlib import import_module
from pathlib import Path

from lapweave._utils.errors import InputError
from lapweave.data.catalog.download import obtain
from lapweave.data.catalog.entries import Entry
from lapweave.data.dataset import Items
from lapweave.data.io.damage import reading


def published_items(entry: Entry, data: Path) -> Items:
    return _read(entry, fetch(entry, data))


def fetch(entry: Entry, data: Path) -> Path:
    return obtain(entry, data, lambda folder: _read(entry, folder))


def _read(entry: Entry, folder: Path) -> Items:
    reader = import_module(f"lapweave.data.catalog.readers.{entry['reader']}")
    with reading(f"{entry['name']} from {folder}"):
        items: Items = reader.read(folder, entry)
    sizes = sorted(Counter(items.labels).values()) or [0]
    found = len(items.labels), len(set(items.labels)), [sizes[0], sizes[-1]]
    expected = entry["points"], entry["classes"], entry.get("class_sizes", found[2])
    if found != expected:
        counts = "{} points in {} classes of {[0]} to {[1]}"
        said = [counts.format(n, c, sizes, sizes) for n, c, sizes in (found, expected)]
        raise InputError(
            f"{folder} is not a whole copy of {entry['name']}: it has {said[0]}, not {said[1]}; "
            "move that folder elsewhere, and the dataset is downloaded again"
        )
    return items

"""A published table, read as a user's would be, with the entry's `spec` for its keys."""

from pathlib import Path

from lapweave.data.catalog.download import pinned_files
from lapweave.data.catalog.entries import Entry
from lapweave.data.dataset import Items
from lapweave.data.io.columns import table_items
from lapweave.data.spec import DatasetSpec


def read(folder: Path, entry: Entry) -> Items:
    (path,) = pinned_files(entry, folder).values()
    return table_items(path, DatasetSpec(table=str(path), **entry["spec"]))

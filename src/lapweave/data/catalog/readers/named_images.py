"""Images whose paths give their classes, by the catalog's pattern."""

import re
from pathlib import Path

from lapweave._utils.text import natural_order
from lapweave.data.catalog.entries import Entry
from lapweave.data.dataset import Items
from lapweave.data.io.listing import list_files


def read(folder: Path, entry: Entry) -> Items:
    # One name and one order for each image, however a copy arranges its folders.
    found = {
        (match["label"].lower(), file.path.name): file
        for file in list_files(folder)
        if (match := re.search(entry["pattern"], str(file.path)))
    }
    keys = sorted(found, key=lambda key: natural_order("/".join(key)))
    labels, ids = [label for label, _ in keys], ["/".join(key) for key in keys]
    return Items("images", [found[key] for key in keys], labels, ids)

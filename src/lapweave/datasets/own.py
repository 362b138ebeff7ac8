"""A user's data, whatever its form."""

from pathlib import Path
from typing import Any

import numpy as np

from lapweave.datasets.dataset import Items
from lapweave.datasets.own_arrays import array_items, holds_arrays
from lapweave.datasets.own_files import SUFFIXES, file_items
from lapweave.datasets.own_links import node_names
from lapweave.datasets.own_table import open_labeled, table_items
from lapweave.datasets.values import label_names
from lapweave.errors import InputError


def own_items(spec: dict[str, Any]) -> Items:
    for kind in SUFFIXES:
        if kind in spec:
            return file_items(kind, spec)
    if "table" not in spec:
        return _nodes(spec)
    if holds_arrays(spec["table"]):
        return array_items(Path(spec["table"]), spec)
    return table_items(*open_labeled(spec["table"], spec), spec)


def _nodes(spec: dict[str, Any]) -> Items:
    table, label = open_labeled(spec["labels"], spec)
    others = [name for name in table.names if table.index(name) != table.index(label)]
    if not others:
        raise InputError(f"{table.path} needs a column of node names")
    labels = dict(
        zip(table.text(spec.get("id", others[0])), label_names(table.text(label)), strict=True)
    )
    ids = list(dict.fromkeys([*node_names(Path(spec["graph"])), *labels]))
    return Items("nodes", np.empty((len(ids), 0)), [labels.get(name) for name in ids], ids)

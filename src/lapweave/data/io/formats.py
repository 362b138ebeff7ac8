"""A user's data, whatever its form."""

from pathlib import Path
from typing import Any

import numpy as np

from lapweave._utils.errors import InputError
from lapweave.data.dataset import Items
from lapweave.data.io.arrays import array_items, holds_arrays
from lapweave.data.io.columns import open_labeled, table_items
from lapweave.data.io.edges import node_names
from lapweave.data.io.folders import SUFFIXES, file_items
from lapweave.data.io.parsing import label_names
from lapweave.data.io.tables import Table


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
    linked = node_names(Path(spec["graph"]))
    names = table.text(spec["id"]) if "id" in spec else _node_column(table, label, set(linked))
    labels: dict[str, str | None] = {}
    for name, value in zip(names, label_names(table.text(label), spec), strict=True):
        if value is not None and labels.get(name) not in (None, value):
            raise InputError(f"{table.path} gives {name!r} two different labels")
        labels[name] = value or labels.get(name)
    if "" in labels:
        raise InputError(f"{table.path}, row {names.index('') + 1} below the header, names no node")
    ids = list(dict.fromkeys([*linked, *labels]))
    return Items("nodes", np.empty((len(ids), 0)), [labels.get(name) for name in ids], ids)


def _node_column(table: Table, label: str, nodes: set[str]) -> list[str]:
    """The first column that names any node; one with no header is a saved index, and comes last."""
    others = [i for i in range(len(table.names)) if i != table.index(label)]
    for column in sorted(others, key=lambda i: not table.names[i]):
        if not nodes.isdisjoint(names := table.cells[:, column].tolist()):
            return names
    raise InputError(f"{table.path} needs a column of node names, spelled as in the graph")

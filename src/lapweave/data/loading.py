"""From a dataset's description to its features and labels, before any scaling."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from lapweave._utils.errors import InputError
from lapweave.data.catalog.entries import entry
from lapweave.data.catalog.reading import published_items
from lapweave.data.dataset import Dataset, Items, pairs_among
from lapweave.data.features.describe import describe, thumbnails
from lapweave.data.subsets import class_codes, encoded, selected_rows
from lapweave.numerics.arrays import Array


def load_dataset(spec: dict[str, Any], data: Path = Path("data")) -> Dataset:
    if "base" in spec:
        source = entry(spec["base"])
        whole = published_items(source, data)
    else:
        from lapweave.data.io.formats import own_items

        source, whole = {}, own_items(spec)
    rows = selected_rows(whole, spec, source.get("without", ()))
    items = whole.take(rows)
    (y, classes), (X, views) = encoded(items.labels), describe(items, spec, data)
    dataset = Dataset(X, y, classes, list(items.ids), views=views, official=items.official)
    dataset.samples = thumbnails(items, y)
    if items.groups:
        dataset.groups = encoded(items.groups)[0]
    if "class_groups" in spec:
        dataset.class_groups = _class_groups(spec["class_groups"], classes, y)
    if "graph" in spec or "pairs" in spec:
        _add_links(dataset, spec, whole, rows)
    dataset.fingerprint = _fingerprint(items, dataset)
    return dataset


def _class_groups(groups: list[list[str]], classes: list[str], y: Array) -> Array:
    group_of = np.full(len(classes) + 1, -1)  # the last is for rows without a label
    for number, names in enumerate(groups):
        group_of[class_codes(names, classes)] = number
    if (group_of[:-1] < 0).any():
        raise InputError(f"class_groups leaves out {classes[group_of.argmin()]!r}")
    return group_of[y]


def _add_links(dataset: Dataset, spec: dict[str, Any], whole: Items, rows: Array) -> None:
    from lapweave.data.io.edges import read_graph, read_pairs

    if "graph" in spec:
        edges = read_graph(Path(spec["graph"]), whole.ids, spec.get("decimal"))
        dataset.edges = edges[rows][:, rows]
    if "pairs" in spec:
        dataset.pairs = pairs_among(read_pairs(Path(spec["pairs"]), whole.ids), rows)


def _fingerprint(items: Items, dataset: Dataset) -> str:
    """A hash of the source's own numbers or bytes: computed features vary in their last digits."""
    digest, are_files = hashlib.sha256(), isinstance(items.content, list)
    for file in items.content if are_files else ():
        digest.update(file.read())
    content = None if are_files else items.content
    arrays: list[Any] = [content, dataset.y, dataset.groups, dataset.edges, dataset.pairs]
    for A in (A for A in arrays if A is not None):
        for part in (A.indptr, A.indices, A.data) if sparse.issparse(A) else [A]:
            digest.update(np.ascontiguousarray(part, float).ravel().data)
    return digest.hexdigest()

"""From a dataset's spec to its features and labels, for the pipeline and `predict` alike."""

import hashlib
import json
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from lapweave._utils.errors import InputError
from lapweave.core.labels import encode_labels
from lapweave.data.catalog.entries import entry
from lapweave.data.catalog.reading import catalog_items
from lapweave.data.columns.column import Parsed
from lapweave.data.columns.encoding import ColumnEncoder, fit_columns
from lapweave.data.columns.texts import with_embeddings
from lapweave.data.dataset import Dataset, Items, pairs_among
from lapweave.data.dataset_plugins import plugin_items
from lapweave.data.features.describe import describe
from lapweave.data.features.descriptor_plugins import plugin_features
from lapweave.data.features.photos import choose_features
from lapweave.data.featurizer import Featurizer
from lapweave.data.io.dispatch import read_items
from lapweave.data.io.edges import read_graph, read_pairs
from lapweave.data.scaling import fit_scaling
from lapweave.data.spec import DatasetSpec
from lapweave.data.subsets import class_groups, selected_rows
from lapweave.numerics.arrays import Features, as_features
from lapweave.numerics.transforms import Chain

UNWATCHED = nullcontext()


@dataclass
class Encoder:
    """What was fitted to turn a dataset's items into features, so that new items get the same."""

    spec: DatasetSpec
    data_folder: Path | None
    items: Items  # they fix the kinds of a table's columns, and the brightness scale of images
    width: int  # the number of features before scaling
    scaling: Chain = field(default_factory=Chain)
    columns: ColumnEncoder | None = None  # for a table; it needs nothing of `items`
    notes: list[str] = field(default_factory=list)  # on how the data was read

    @cached_property
    def featurizer(self) -> Featurizer:
        """The part that new items need, which a saved model holds."""
        return Featurizer.of(self.spec, self.items, self.width, self.scaling, self.columns)

    def load_new(self, path: Path) -> tuple[Items, Features]:
        """The items in another file or folder, which needs no labels, and their features."""
        reading = self.spec.model_dump(include={"sheet", "decimal", "header"})
        return self.featurizer.load(path, reading, self.data_folder)


def load(
    spec: DatasetSpec,
    data_folder: Path | None = None,
    *,
    scale: bool = True,
    default_encoder: str | None = None,
    may_use_network: bool = False,
    around_plugin: AbstractContextManager[Any] = UNWATCHED,
) -> tuple[Dataset, Encoder]:
    """Read a dataset, keep the rows that `spec` selects, and compute their features.

    `data_folder` holds downloads and cached network activations. Without it, they are in `data/`
    and in the user's cache folder. With `scale=False`, the spec's `scale` and `components` are left
    for the caller to fit, on the training rows only, and so is the encoding of a table's `unfitted`
    values. Free text is described by the spec's `encoder`, or else by `default_encoder`, or else by
    the best one that is installed. With `may_use_network`, a user's photos get a pretrained network
    if one is installed and the spec names no `features`. Each call of a plugin runs within
    `around_plugin`.
    """
    if source := entry(spec.base) if spec.base else {}:
        whole = catalog_items(source, data_folder or Path("data"))
    else:
        whole = plugin_items(spec, around_plugin) if spec.plugin else read_items(spec)
    rows = selected_rows(whole, spec, source.get("without", ()))
    items = whole.take(rows)
    if spec.images and not spec.descriptor:
        spec, on_images = choose_features(spec, items.content, may_use_network)
        items.notes = [*items.notes, *on_images]
    y, classes = encode_labels(items.labels)
    dataset = Dataset(None, y, classes, list(items.ids), official=items.official)
    dataset.test_rows = items.test_rows
    encoder = Encoder(spec, data_folder, items, 0, notes=list(items.notes))
    if spec.descriptor:
        dataset.X = plugin_features(items, spec, around_plugin)
    elif isinstance(items.content, Parsed):
        if isinstance(spec.views, list):
            raise InputError("for a table, `views` must list each view's columns")
        parsed, on_texts = with_embeddings(items.content, spec.encoder or default_encoder)
        encoder.columns = columns = fit_columns(parsed)
        encoder.notes += on_texts + columns.cautions
        dataset.X, dataset.views = as_features(columns(parsed)), columns.views
        dataset.blocks = columns.blocks
        dataset.unfitted = None if scale or parsed.is_numeric else parsed
    else:
        dataset.X, dataset.views = describe(items, spec, data_folder)
    if items.groups:
        dataset.groups, _ = encode_labels(items.groups)
    if spec.class_groups is not None:
        dataset.class_groups = class_groups(spec.class_groups, classes, y)
    if spec.graph:
        whole.edges, on_edges = read_graph(Path(spec.graph), whole.ids, spec.decimal)
        encoder.notes += on_edges
    if whole.edges is not None:
        dataset.edges = whole.edges[rows][:, rows]
    if spec.pairs:
        dataset.pairs = pairs_among(read_pairs(Path(spec.pairs), whole.ids), rows)
    dataset.fingerprint = _fingerprint(items, dataset)

    encoder.width = 0 if dataset.X is None else dataset.X.shape[1]
    if scale and dataset.X is not None:
        encoder.scaling = fit_scaling(dataset.X, spec)
        dataset.X = encoder.scaling(dataset.X)
        if spec.components:  # they mix all the columns
            dataset.views, dataset.blocks = {}, []
    return dataset, encoder


def _fingerprint(items: Items, dataset: Dataset) -> str:
    """A hash of the raw data. Computed features would not do: they vary between machines."""
    digest = hashlib.sha256()
    arrays: list[Any] = [items.content, dataset.y, dataset.groups, dataset.edges, dataset.pairs]
    if isinstance(items.content, list):
        for file in arrays.pop(0):
            digest.update(file.read())
    elif isinstance(items.content, Parsed):
        arrays[0] = items.content.floats()
        for strings in items.content.strings().values():
            digest.update(json.dumps(strings).encode())
    for A in (A for A in arrays if A is not None):
        for part in (A.indptr, A.indices, A.data) if sparse.issparse(A) else [A]:
            digest.update(np.ascontiguousarray(part, float).ravel().data)
    return digest.hexdigest()

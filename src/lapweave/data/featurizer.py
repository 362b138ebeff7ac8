"""Giving new rows or files the features that the fitted ones got."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from lapweave._utils.errors import InputError
from lapweave.data.columns.column import Column, Parsed
from lapweave.data.columns.encoding import ColumnEncoder
from lapweave.data.columns.notes import listed
from lapweave.data.columns.reading import read_like
from lapweave.data.columns.steps import Category, Filled
from lapweave.data.dataset import Items
from lapweave.data.features import cnn
from lapweave.data.features.describe import describe
from lapweave.data.features.images import ImageReader, Scales
from lapweave.data.io.arrays import array_items, holds_arrays
from lapweave.data.io.dispatch import source_of
from lapweave.data.io.folders import file_items
from lapweave.data.io.new_tables import named_columns, unnamed_columns
from lapweave.data.spec import DatasetSpec
from lapweave.data.table import Table
from lapweave.numerics.arrays import Features, as_features
from lapweave.numerics.transforms import Chain


@dataclass(frozen=True, eq=False)
class Featurizer:
    """It is plain data, and keeps no row and no path of the fitted data, so a model can hold it."""

    kind: str  # of the items
    width: int  # the number of features before scaling
    scaling: Chain = field(default_factory=Chain)

    columns: ColumnEncoder | None = None  # for a table
    roles: tuple[str, ...] = ()  # its columns with another purpose, such as the labels'
    is_headerless: bool = False
    # Without a header, a column that new rows must have too, or else theirs have moved up.
    last_column: str = ""
    # For a data frame: its number of columns if they have no names, and which became features.
    frame_width: int = 0
    positions: tuple[int, ...] = ()

    # For arrays and folders, as in a spec.
    features: tuple[str, ...] = ()
    views: tuple[str, ...] = ()
    size: int = 32
    id: str | None = None
    brightness: Scales | None = None  # of images
    digests: dict[str, str] = field(default_factory=dict)  # of the pretrained networks, by name

    @classmethod
    def of(
        cls,
        spec: DatasetSpec,
        items: Items,
        width: int,
        scaling: Chain,
        columns: ColumnEncoder | None,
    ) -> Self:
        if columns:
            is_headerless = bool(items.table and not items.table.has_header)
            last = _last_column(items, spec.label) if is_headerless else ""
            roles = tuple(roles_of(spec))
            return cls(items.kind, width, scaling, columns, roles, is_headerless, last)
        are_images = items.kind == "images"
        return cls(
            items.kind,
            width,
            scaling,
            features=tuple(spec.feature_names),
            views=tuple(spec.views or ()),
            size=spec.size,
            id=None if spec.labels else spec.id,  # beside `labels`, it may be a column of those
            brightness=ImageReader(items.content).scales if are_images else None,
            digests={name: cnn.model_digest(name) for name in spec.networks if are_images},
        )

    def load(
        self, path: Path, reading: Mapping[str, Any], data_folder: Path | None = None
    ) -> tuple[Items, Features]:
        """The items in a file or folder, which needs no labels, and their features.

        `reading` has those keys of a spec that say how to read it, such as `sheet`.
        """
        own = {"features": list(self.features), "size": self.size, "id": self.id}
        if path.suffix.lower() == ".npy":  # its one array has no name
            own = {}
        keys: dict[str, Any] = source_of(path) | own | {"views": list(self.views) or None}
        spec = DatasetSpec(**keys | dict(reading))
        kind = "images" if spec.images else "meshes" if spec.meshes else "rows"
        if kind != self.kind:
            raise InputError(f"{path} holds {kind}, and the model was fitted on {self.kind}")
        if spec.table and not holds_arrays(path):
            return self.encode(*self._find_columns(path, spec))
        self._require_same_networks()
        if spec.table:
            items = array_items(path, spec, labeled=False)
        else:
            items = file_items("images" if spec.images else "meshes", path, spec)
        X, _ = describe(items, spec, data_folder, self.brightness)
        assert X is not None
        return items, self.scaled(X, str(path))

    def scaled(self, X: Features, source: str) -> Features:
        """For rows that are numbers already."""
        if self.columns and not self.columns.keeps_values:
            raise InputError(f"{source} is an array, and the model needs the columns of its table")
        if X.shape[1] != self.width:
            raise InputError(
                f"{source} does not have the {self.width:,} features of the labeled {self.kind}, "
                f"but {X.shape[1]:,}"
            )
        return self.scaling(X)

    def encode(self, table: Table, positions: Sequence[int]) -> tuple[Items, Features]:
        """A table's rows, given the positions of the columns that the features come from."""
        encoder = self.columns or _bare_numbers([table.names[i] for i in positions])
        reading = read_like(table, positions, encoder.columns)
        if not self.columns and np.isnan(values := reading.parsed.floats()).any():
            row, column = np.argwhere(np.isnan(values))[0]
            raise InputError(
                f"{table.place(row, positions[column])} is not a number, and a model that was "
                "fitted on an array cannot fill gaps"
            )
        on_useless = _on_useless_columns(table, encoder, reading.parsed)
        items = Items(
            "rows",
            reading.parsed,
            [None] * len(reading.parsed),
            table=table,
            feature_positions=reading.positions,
            notes=[*table.notes, *reading.cautions, *on_useless],
        )
        return items, self.scaling(as_features(encoder.encode(reading.parsed)))

    @property
    def names(self) -> list[str]:
        """The columns that the features come from."""
        return [column.name for column in self.columns.columns] if self.columns else []

    def _find_columns(self, path: Path, spec: DatasetSpec) -> tuple[Table, Sequence[int]]:
        if not self.columns:
            return unnamed_columns(path, spec, self.width, range(self.width))
        if self.frame_width:
            return unnamed_columns(path, spec, self.frame_width, self.positions)
        return named_columns(path, spec, self.names, self.last_column)

    def _require_same_networks(self) -> None:
        for name, digest in self.digests.items():
            if cnn.model_digest(name) != digest:
                raise InputError(f"the network {name!r} has changed since the fit; fit again")

    @property
    def pretrained(self) -> set[str]:
        """The names or folders of the networks and the sentence encoder."""
        columns = self.columns.columns if self.columns else ()
        return {*self.digests, *(column.model for column in columns if column.digest)}

    def with_pretrained(self, places: Mapping[str, str]) -> Self:
        """Look for some of the `pretrained` models under other names. They must be the same."""

        def place(name: str) -> str:
            return places.get(name, name)

        if self.columns:
            moved = tuple(replace(c, model=place(c.model)) for c in self.columns.columns)
            return replace(self, columns=replace(self.columns, columns=moved))
        return replace(
            self,
            features=tuple(map(place, self.features)),
            views=tuple(map(place, self.views)),
            digests={place(name): digest for name, digest in self.digests.items()},
        )


def roles_of(spec: DatasetSpec) -> list[str]:
    """The columns that the user has given a purpose."""
    return [name for name in (spec.label, spec.id, spec.group) if name]


def _last_column(items: Items, label: str | None) -> str:
    """The last column, if the labels come before a feature."""
    table = items.table
    if not table or not label or not table.has(label):
        return ""
    return table.names[-1] if table.index(label) < max(items.feature_positions) else ""


def _bare_numbers(names: list[str]) -> ColumnEncoder:
    columns = tuple(Column(name, "number") for name in names)
    return ColumnEncoder(columns, (Filled(np.zeros(1)),) * len(names))


def _on_useless_columns(table: Table, encoder: ColumnEncoder, parsed: Parsed) -> list[str]:
    """Name the columns that say nothing about any row, since the predictions then lack them."""
    useless = []
    for column, step, values in zip(encoder.columns, encoder.steps, parsed.values, strict=True):
        if isinstance(step, Category):
            is_useless = (set(step.names) - {""}).isdisjoint(values.tolist())
        else:
            is_useless = (np.isnan(values) if values.dtype == float else values == "").all()
        if step.width and is_useless:
            useless.append(repr(column.name))
    opening = f"Columns of {table.path.name} that hold only gaps, or categories new to the model"
    return [f"{opening}: {listed(useless)}."] if useless else []

"""A table that `predict` may have written in an earlier round, with the labels that it has now."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from lapweave._utils.errors import InputError
from lapweave._utils.text import normalized
from lapweave.core.labels import parse_labels, without_marks
from lapweave.data.dataset import Items
from lapweave.data.io.added_columns import latest_columns
from lapweave.data.io.arrays import holds_arrays
from lapweave.data.io.filled_in import tidy_output
from lapweave.data.io.label_tables import USUAL_NAMES
from lapweave.data.io.table_files import read_table
from lapweave.data.spec import DatasetSpec
from lapweave.data.table import Table
from lapweave.labeling.earlier_columns import as_numbers
from lapweave.numerics.arrays import Array

LABEL = "label"  # the name of the column of labels, where the data has none to offer
CANNOT_TELL = "?"


@dataclass(frozen=True, eq=False)
class EarlierOutput:
    table: Table
    label: int  # the position of the column of labels
    spec: DatasetSpec  # it says which labels mean no label

    @classmethod
    def of(cls, items: Items, spec: DatasetSpec) -> Self | None:
        """The data's own table, if that is an output."""
        if not items.table or items.label_position is None:
            return None
        earlier = cls(items.table, items.label_position, spec)
        return earlier if earlier.is_genuine else None

    @classmethod
    def read(cls, path: Path, spec: DatasetSpec) -> Self | None:
        """Any table that has the column of labels; see `is_genuine`."""
        if not path.is_file() or holds_arrays(path):
            return None
        for name in dict.fromkeys([spec.label, LABEL] if spec.label else USUAL_NAMES):
            for sheet in dict.fromkeys([spec.sheet, None]):
                try:
                    table = read_table(path, [name], sheet)
                    tidy_output(table, table.index(name))
                except InputError:
                    continue
                return cls(table, table.index(name), spec)
        return None

    @cached_property
    def added(self) -> dict[str, int]:
        """The positions of the added columns, by their names in `ADDED`."""
        return {kind: i for kind, i in latest_columns(self.table.names).items() if i != self.label}

    @property
    def is_genuine(self) -> bool:
        return "label next" in self.added

    def cells(self, kind: str) -> Array:
        """Those of an added column, which are all blank if the user has deleted it."""
        if kind not in self.added:
            return np.full(len(self.table.cells), "", object)
        return self.table.column(self.added[kind]).astype(object)

    @cached_property
    def marks(self) -> list[str] | None:
        """Of the words that the user gave for no label, those that the table still has."""
        present = set(map(normalized, self.table.strings(self.label)))
        given = self.spec.unlabeled
        return [m for m in given if normalized(m) in present] if isinstance(given, list) else None

    @cached_property
    def labels(self) -> Array:
        """As text, which is empty for no label."""
        cells = self.table.strings(self.label)
        try:
            parsed = parse_labels(cells, self.spec.minus_one)
            labels = without_marks(parsed, "guess" if self.marks is None else self.marks)[0]
        except InputError:  # they are the user's work all the same
            labels = list(cells)
        return np.array([label or "" for label in labels], object)

    @cached_property
    def was_asked(self) -> Array:
        return self.cells("label next") != ""

    @cached_property
    def is_answer(self) -> Array:
        """Which labels were typed in since. The others are predicted, with a confidence of 1."""
        predicted, cells = self.cells("predicted"), self.table.column(self.label).astype(object)
        differs = (predicted != self.labels) & (predicted != cells)
        is_unsure = as_numbers(self.cells("confidence").tolist()) < 1
        is_new = self.was_asked | is_unsure | (differs & (predicted != "").any())
        return is_new & (self.labels != "")

    @property
    def is_skipped(self) -> Array:
        """The rows that the user could not label, unless their mark is this table's usual blank."""
        cells = self.table.column(self.label)
        is_marked = cells == CANNOT_TELL
        return is_marked & (is_marked.sum() <= (cells == "").sum())

    def beside(self, items: Items, values: Array, missing: object) -> Array:
        """The `values` of this table's rows in the items' order. Some items may have no row."""
        if items.table is self.table or (items.table and items.is_numbered):
            is_whole = len(values) == len(items.labels)
            return values if is_whole else np.full(len(items.labels), missing, values.dtype)
        column = id_name(items)
        names = self.table.text(column) if self.table.has(column) else []
        by_name = dict(zip(names, values.tolist(), strict=False))
        return np.array([by_name.get(name, missing) for name in items.ids], values.dtype)


def id_name(items: Items) -> str:
    """The column that names these items in an output."""
    if items.id_columns:
        return items.id_columns[0]
    return "file" if items.kind in ("images", "meshes") else "id"

"""The columns that an output starts with. They hold the labels, so that it can be fed back."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from lapweave._utils.text import normalized
from lapweave.data.dataset import Items
from lapweave.data.io.added_columns import added_columns_of
from lapweave.data.io.arrays import holds_arrays
from lapweave.data.io.headers import LAST
from lapweave.data.spec import DatasetSpec
from lapweave.labeling.earlier_output import CANNOT_TELL, LABEL, EarlierOutput, id_name
from lapweave.numerics.arrays import Array

# Where a graph knows the rows only by their order, this column keeps that order through a sort.
GRAPH_ID = "graph_id"


@dataclass(frozen=True, eq=False)
class Rows:
    names: list[str]
    columns: list[Array]
    label: int | None  # the position of the column of labels
    delimiter: str = ""
    title: str | None = None  # of the sheet, so that the same --sheet reads the output

    def adding(self, name: str, cells: Array) -> Self:
        return replace(self, names=[*self.names, name], columns=[*self.columns, cells])


def plain_rows(items: Items) -> Rows:
    """A table's cells as they came, or else each item's name and label."""
    if table := items.table:
        columns = list(map(table.column, range(len(table.names))))
        return Rows(table.names, columns, items.label_position, table.delimiter)
    return Rows([id_name(items), LABEL], [np.array(items.ids, object), _labels(items)], 1)


def labeled_rows(items: Items, spec: DatasetSpec, earlier: EarlierOutput | None) -> Rows:
    rows = replace(plain_rows(items), title=spec.sheet)
    if items.table:
        rows = _with_labels_of_another_file(rows, items, spec) if spec.labels else rows
        goes_by_order = spec.graph and (items.is_numbered or holds_arrays(Path(spec.graph)))
        if goes_by_order and not items.table.has(GRAPH_ID):
            rows = rows.adding(GRAPH_ID, np.arange(len(items.labels)).astype(str))
    return _with_the_users_work(rows, items, earlier) if earlier and spec.labels else rows


def _with_labels_of_another_file(rows: Rows, items: Items, spec: DatasetSpec) -> Rows:
    """A column of the table's own is only filled in, and left alone if it says anything else."""
    assert items.table
    labels = _labels(items)
    if rows.label is None:
        is_name = spec.label and not spec.label.isdecimal() and spec.label != LAST
        name = spec.label if spec.label and is_name else LABEL
        return replace(rows.adding(name, labels), label=len(rows.names))
    own = EarlierOutput(items.table, rows.label, spec).labels
    if ((own != labels) & (own != "")).any():
        return replace(rows, label=None)
    columns = list(rows.columns)
    columns[rows.label] = np.where(own != labels, labels, columns[rows.label].astype(object))
    return replace(rows, columns=columns)


def _with_the_users_work(rows: Rows, items: Items, earlier: EarlierOutput) -> Rows:
    """Keep what the user wrote in an earlier output besides labels: notes, and `CANNOT_TELL`."""
    table, columns = earlier.table, list(rows.columns)
    if rows.label is not None:
        is_skipped = earlier.beside(items, earlier.is_skipped, False)
        columns[rows.label] = np.where(is_skipped, CANNOT_TELL, columns[rows.label].astype(object))
    rows = replace(rows, columns=columns, delimiter=rows.delimiter or table.delimiter)
    ours, present = {earlier.label, *added_columns_of(table)}, set(map(normalized, rows.names))
    for i, name in enumerate(table.names):
        if i not in ours and normalized(name) not in present:
            rows = rows.adding(name, earlier.beside(items, table.column(i).astype(object), ""))
    return rows


def _labels(items: Items) -> Array:
    return np.array([name or "" for name in items.labels], object)

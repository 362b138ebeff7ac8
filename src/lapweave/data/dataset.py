"""A dataset in its two forms: the items as read, and the arrays that methods receive."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from scipy import sparse

from lapweave.data.columns.column import Block, Parsed, is_missing
from lapweave.data.table import Table
from lapweave.numerics.arrays import Array, Features, Labels


@dataclass
class Items:
    """Rows or files, before they are turned into features."""

    kind: Literal["rows", "images", "meshes", "windows", "nodes"]
    content: Any  # an array with a row per item, a table's `Parsed` columns, or a list of files
    labels: Sequence[str | None]
    ids: Sequence[str] = ()
    groups: Sequence[str] = ()
    views: dict[str, slice] = field(default_factory=dict)
    image_shape: tuple[int, int] | None = None  # if the rows are pixels
    official: dict[str, Array] = field(default_factory=dict)  # as in `Dataset`
    test_rows: Array | None = None  # as in `Dataset`
    edges: sparse.csr_array | None = None  # a graph that comes with the items
    # For a table: all its cells, and which columns are features and ids.
    table: Table | None = None
    feature_positions: Sequence[int] = ()
    id_columns: Sequence[str] = ()
    label_position: int | None = None  # of its own column of labels, even if a file overrules that
    notes: Sequence[str] = ()  # sentences for the user on how the items were read
    is_numbered: bool = False  # whether the items had no ids, and got their positions for them

    def __post_init__(self) -> None:
        self.is_numbered |= not self.ids
        self.ids = self.ids or [str(row) for row in range(len(self.labels))]

    def numeric_columns(self) -> dict[int, Array]:
        """The table's columns that were read as numbers, by position. NaN is a missing cell."""
        assert self.table
        parts = zip(self.feature_positions, self.content.columns, self.content.values, strict=True)
        # A column with a unit or a remark is left as text, since its numbers would lose that.
        return {
            position: values
            for position, column, values in parts
            if column.kind == "number"
            and not column.unit
            and all(map(is_missing, self.table.cells[np.isnan(values), position].tolist()))
        }

    def take(self, rows: Array) -> "Items":
        """The items at the sorted `rows`. A subset has no official splits, graph or table."""
        if len(rows) == len(self.labels):
            return self

        def kept(values: Any) -> Any:
            if isinstance(values, Sequence):
                return [values[row] for row in rows] if values else values
            return values[rows]

        parts = {name: kept(getattr(self, name)) for name in ("content", "labels", "ids", "groups")}
        return replace(self, official={}, test_rows=None, edges=None, table=None, **parts)


@dataclass
class Dataset:
    """Features and labels, with a row per point. The store saves each field by its name."""

    X: Features | None  # None for a graph without features
    y: Labels  # positions in `classes`
    classes: list[str]
    ids: list[str]
    groups: Array | None = None  # such as patients, which `splits: group` keeps whole
    views: dict[str, slice] = field(default_factory=dict)  # named ranges of columns
    class_groups: Array | None = None  # the group that each point's class is in
    edges: sparse.csr_array | None = None  # a user's own graph, or the catalog's
    pairs: Array | None = None  # rows of two points, and 1 for must-link or 0 for cannot-link
    # The publisher's splits: for each number of labels, the labeled rows of each repeat.
    official: dict[str, Array] = field(default_factory=dict)
    test_rows: Array | None = None  # the only rows that the publisher's splits score, if not all
    samples: Array | None = None  # thumbnails
    fingerprint: str = ""  # a hash of the raw data, the same on every machine
    blocks: list[Block] = field(default_factory=list)  # the features from each column of a table
    # A table's values, if points will be held out and its encoding must be fitted without them.
    unfitted: Parsed | None = None


def pairs_among(pairs: Array, rows: Array) -> Array:
    """The pairs that lie within the sorted `rows`, renumbered by their positions in `rows`."""
    kept = pairs[np.isin(pairs[:, :2], rows).all(axis=1)]
    return np.column_stack([np.searchsorted(rows, kept[:, :2]), kept[:, 2]])


def view_slices(widths: dict[str, int]) -> dict[str, slice]:
    """The columns of each view, when views of these widths stand side by side."""
    ends = np.cumsum([0, *widths.values()]).tolist()
    return {name: slice(*ends[i : i + 2]) for i, name in enumerate(widths)}

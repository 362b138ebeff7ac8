"""A dataset as read, and as methods receive it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from scipy import sparse

from lapweave.numerics.arrays import Array, Features, Labels


@dataclass
class Items:
    """Rows or files, before they are described by features."""

    kind: Literal["rows", "images", "meshes", "windows", "nodes"]
    content: Any  # an array with a row per item, or a list of files
    labels: Sequence[str | None]
    ids: Sequence[str] = ()
    groups: Sequence[str] = ()
    views: dict[str, slice] = field(default_factory=dict)
    image_shape: tuple[int, int] | None = None  # if the rows are pixels
    official: dict[str, Array] = field(default_factory=dict)  # labeled rows by their number

    def __post_init__(self) -> None:
        self.ids = self.ids or [str(row) for row in range(len(self.labels))]

    def take(self, rows: Array) -> "Items":
        if len(rows) == len(self.labels):
            return self

        def kept(values: Any) -> Any:
            if isinstance(values, Sequence):
                return [values[row] for row in rows] if values else values
            return values[rows]

        names = "content", "labels", "ids", "groups"
        return replace(self, official={}, **{name: kept(getattr(self, name)) for name in names})


@dataclass
class Dataset:
    X: Features | None
    y: Labels
    classes: list[str]
    ids: list[str]
    groups: Array | None = None
    views: dict[str, slice] = field(default_factory=dict)
    class_groups: Array | None = None  # by point
    edges: sparse.csr_array | None = None
    pairs: Array | None = None  # rows of two points, and 1 for must-link or 0 for cannot-link
    official: dict[str, Array] = field(default_factory=dict)
    samples: Array | None = None  # thumbnails
    fingerprint: str = ""  # of what was read, so the same on every machine


def pairs_among(pairs: Array, rows: Array) -> Array:
    """The pairs that lie within the sorted `rows`, numbered by their places there."""
    kept = pairs[np.isin(pairs[:, :2], rows).all(axis=1)]
    return np.column_stack([np.searchsorted(rows, kept[:, :2]), kept[:, 2]])


def feature_names(spec: dict[str, Any]) -> list[str]:
    """A dataset's `features`, which a config may give as one name or as a list."""
    named = spec.get("features", [])
    return [named] if isinstance(named, str) else named

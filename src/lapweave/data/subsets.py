"""Selecting rows and grouping classes, by the names that a spec gives."""

from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np

from lapweave._utils.errors import InputError, unknown
from lapweave.core.labels import encode_labels
from lapweave.data.dataset import Items
from lapweave.data.spec import DatasetSpec
from lapweave.data.splits import ranks_within_class
from lapweave.numerics.arrays import UNLABELED, Array, Labels


def selected_rows(items: Items, spec: DatasetSpec, already_excluded: Sequence[str] = ()) -> Array:
    """The rows that `classes`, `exclude`, `per_class`, `imbalance` and `sample` keep, in order."""
    y, classes = encode_labels(items.labels)
    keep = np.ones(len(y), bool)
    if spec.classes is not None:
        keep &= np.isin(y, [UNLABELED, *_class_codes(spec.classes, classes)])
    if excluded := set(spec.exclude) - set(already_excluded):
        names = [{name, PurePosixPath(name).stem, *name.split("/")} for name in items.ids]
        if missing := excluded.difference(*names):
            raise InputError(f"exclude: {unknown('row or file', min(missing), items.ids)}")
        keep &= [excluded.isdisjoint(aliases) for aliases in names]
    if spec.per_class or spec.imbalance:
        sizes = _class_sizes(np.bincount(y[keep & (y >= 0)], minlength=len(classes)), spec, classes)
        rng = np.random.RandomState(0)  # unlike default_rng, it is the same in every NumPy version
        for code in np.unique(y[keep & (y >= 0)]):
            keep[rng.permutation(np.flatnonzero(keep & (y == code)))[sizes[code] :]] = False
    if not keep.any():
        raise InputError("`classes` and `exclude` leave no points")
    rows = np.flatnonzero(keep)
    return rows[_proportional_sample(y[rows], spec.sample)] if spec.sample else rows


def _class_sizes(sizes: Array, spec: DatasetSpec, classes: list[str]) -> Array:
    """How many of each class's rows `per_class` and then `imbalance` keep."""
    if isinstance(spec.per_class, dict):
        named = _class_codes(list(spec.per_class), classes)
        sizes[named] = np.minimum(sizes[named], list(spec.per_class.values()))
    elif spec.per_class:
        sizes = np.minimum(sizes, spec.per_class)
    if spec.imbalance and sizes.any():
        # From the largest class to the smallest, each is the same share of the one before. The
        # head is as large as it can be without asking any class for more rows than it has.
        order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        shares = np.geomspace(1, 1 / spec.imbalance, len(order))
        sizes[order] = np.maximum(1, np.round(shares * np.min(sizes[order] / shares)))
    return sizes


def _proportional_sample(y: Labels, size: int) -> Array:
    """Sorted positions, with rows that have no label as one more class.

    Each class gets a row, and the rest are apportioned by Sainte-Laguë's rule.
    """
    ranks = ranks_within_class(y, np.random.RandomState(0).permutation(len(y)))
    places = np.where(ranks == 0, 0, (ranks + 0.5) / np.bincount(y + 1)[y + 1])
    return np.sort(np.argsort(places, kind="stable")[:size])


def class_groups(groups: list[list[str]], classes: list[str], y: Labels) -> Array:
    """The number of the group that holds each row's class, or -1 for an unlabeled row."""
    group_of = np.full(len(classes) + 1, -1)  # the last entry is for y = -1
    for number, names in enumerate(groups):
        group_of[_class_codes(names, classes)] = number
    if (group_of[:-1] < 0).any():
        raise InputError(f"class_groups leaves out {classes[group_of.argmin()]!r}")
    return group_of[y]


def _class_codes(names: Sequence[str], classes: list[str]) -> list[int]:
    if missing := set(names) - set(classes):
        raise InputError(unknown("class", min(missing), classes))
    return [classes.index(name) for name in names]

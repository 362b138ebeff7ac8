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
    """The rows that `classes`, `exclude`, `per_class` and `sample` keep, in order."""
    y, classes = encode_labels(items.labels)
    keep = np.ones(len(y), bool)
    if spec.classes is not None:
        keep &= np.isin(y, [UNLABELED, *_class_codes(spec.classes, classes)])
    if excluded := set(spec.exclude) - set(already_excluded):
        names = [{name, PurePosixPath(name).stem, *name.split("/")} for name in items.ids]
        if missing := excluded.difference(*names):
            raise InputError(f"exclude: {unknown('row or file', min(missing), items.ids)}")
        keep &= [excluded.isdisjoint(aliases) for aliases in names]
    if spec.per_class:
        rng = np.random.RandomState(0)  # unlike default_rng, it is the same in every NumPy version
        for code in np.unique(y[keep & (y >= 0)]):
            keep[rng.permutation(np.flatnonzero(keep & (y == code)))[spec.per_class :]] = False
    if not keep.any():
        raise InputError("`classes` and `exclude` leave no points")
    rows = np.flatnonzero(keep)
    return rows[_proportional_sample(y[rows], spec.sample)] if spec.sample else rows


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

"""Keeping a part of a dataset."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from lapweave._utils.errors import InputError, unknown
from lapweave.data.dataset import Items
from lapweave.data.io.listing import natural_order
from lapweave.numerics.arrays import UNLABELED, Array, Labels


def encoded(labels: Sequence[str | None]) -> tuple[Labels, list[str]]:
    classes = sorted(
        {label for label in labels if label is not None}, key=lambda c: (natural_order(c), c)
    )
    codes: dict[str | None, int] = {name: code for code, name in enumerate(classes)}
    return np.array([codes.get(label, UNLABELED) for label in labels], np.int32), classes


def class_codes(names: Sequence[str], classes: list[str]) -> list[int]:
    for name in set(names) - set(classes):
        raise InputError(unknown("class", name, classes))
    return [classes.index(name) for name in names]


def selected_rows(items: Items, spec: dict[str, Any], already_out: Sequence[str] = ()) -> Array:
    y, classes = encoded(items.labels)
    keep = np.ones(len(y), bool)
    if "classes" in spec:
        keep &= np.isin(y, [UNLABELED, *class_codes(spec["classes"], classes)])
    if excluded := set(spec.get("exclude", ())) - set(already_out):
        names = [{name, PurePosixPath(name).stem, *name.split("/")} for name in items.ids]
        for name in excluded.difference(*names):
            raise InputError(f"exclude: {unknown('row or file', name, items.ids)}")
        keep &= [excluded.isdisjoint(aliases) for aliases in names]
    if "per_class" in spec:
        rng = np.random.RandomState(0)  # the legacy generator's stream is frozen
        for code in np.unique(y[keep & (y >= 0)]):
            keep[rng.permutation(np.flatnonzero(keep & (y == code)))[spec["per_class"] :]] = False
    if not keep.any():
        raise InputError("`classes` and `exclude` leave no points")
    return np.flatnonzero(keep)

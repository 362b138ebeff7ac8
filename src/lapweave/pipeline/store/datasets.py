"""Datasets and their splits in the store."""

from dataclasses import astuple, fields
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from lapweave.data.columns.column import Block, Column, Parsed
from lapweave.data.dataset import Dataset
from lapweave.data.splits import Splits
from lapweave.pipeline.store import hdf5


def write_dataset(file: h5py.File, dataset: Dataset) -> None:
    plain = {
        "views": {name: [view.start, view.stop] for name, view in dataset.views.items()},
        "official": _listed(dataset.official),
        "blocks": [astuple(block) for block in dataset.blocks],
        "shape": [len(dataset.y), 0 if dataset.X is None else dataset.X.shape[1]],
    }
    for name, value in (vars(dataset) | plain | {"unfitted": None}).items():
        hdf5.put(file, name, value)
    if dataset.unfitted:
        hdf5.put(file, "columns", [vars(column) for column in dataset.unfitted.columns])
        hdf5.put(file, "floats", dataset.unfitted.floats())
        hdf5.put(file, "strings", list(dataset.unfitted.strings().items()))


def read_dataset(path: Path, without: tuple[str, ...] = ("ids", "samples")) -> Dataset:
    names = [field.name for field in fields(Dataset) if field.name not in without]
    values: dict[str, Any] = dict.fromkeys(without) | dict(
        zip(names, hdf5.get_all(path, names), strict=True)
    )
    values["views"] = {name: slice(*ends) for name, ends in values["views"].items()}
    values["official"] = _arrays(values["official"])
    values["blocks"] = [Block(*block) for block in values["blocks"] or ()]
    if "X" not in without:
        columns, floats, strings = hdf5.get_all(path, ["columns", "floats", "strings"])
        if columns:
            described = tuple(Column(**column) for column in columns)
            values["unfitted"] = Parsed.joined(described, floats, dict(strings))
    return Dataset(**values)


def write_splits(file: h5py.File, splits: Splits) -> None:
    for name, value in (
        ("turn", splits.turn),
        ("y", splits.y),
        ("official", _listed(splits.official)),
        ("unstratified", splits.unstratified),
    ):
        hdf5.put(file, name, value)


def read_splits(path: Path) -> Splits:
    turn, y, official, unstratified = hdf5.get_all(path, ["turn", "y", "official", "unstratified"])
    return Splits(turn, y, _arrays(official), bool(unstratified))


def _listed(official: dict[str, np.ndarray]) -> dict[str, Any]:
    return {count: rows.tolist() for count, rows in official.items()}


def _arrays(official: dict[str, Any]) -> dict[str, np.ndarray]:
    return {count: np.array(rows) for count, rows in official.items()}

"""A dataset in the store."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from lapweave.data.dataset import Dataset
from lapweave.pipeline.store import hdf5


def write_dataset(file: h5py.File, dataset: Dataset) -> None:
    plain = {
        "views": {name: [view.start, view.stop] for name, view in dataset.views.items()},
        "official": {count: rows.tolist() for count, rows in dataset.official.items()},
        "shape": [len(dataset.y), 0 if dataset.X is None else dataset.X.shape[1]],
    }
    for name, value in (vars(dataset) | plain).items():
        hdf5.put(file, name, value)


def read_dataset(path: Path, without: tuple[str, ...] = ("ids", "samples")) -> Dataset:
    names = [field.name for field in fields(Dataset) if field.name not in without]
    values: dict[str, Any] = dict.fromkeys(without) | dict(
        zip(names, hdf5.get_all(path, names), strict=True)
    )
    values["views"] = {name: slice(*ends) for name, ends in values["views"].items()}
    values["official"] = {count: np.array(rows) for count, rows in values["official"].items()}
    return Dataset(**values)

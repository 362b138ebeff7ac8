"""HDF5 files in `results/store/`. Each has one writer, and holds its recipe and what made it."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy import sparse

from lapweave._utils.environment import environment
from lapweave._utils.errors import MachineError
from lapweave._utils.files import replacing

FORMAT = 1


@contextmanager
def writing(path: Path, recipe: Mapping[str, Any]) -> Iterator[h5py.File]:
    # Through a Python file, a full disk is an ordinary error; HDF5's own driver can crash on one.
    with (
        replacing(path) as scratch,
        scratch.open("w+b") as raw,
        h5py.File(raw, "w", libver="v110") as file,
    ):
        put(file, "header", {"format": FORMAT, "recipe": recipe, "made_with": environment()})
        yield file


def put(file: h5py.Group, name: str, value: Any) -> None:
    """Store an array, dense or sparse, or else plain data as JSON; all with checksums."""
    if sparse.issparse(value):
        for part in ("data", "indices", "indptr", "shape"):
            put(file, f"{name}/{part}", np.asarray(getattr(value, part)))
    elif isinstance(value, np.ndarray):
        small_numbers = value.dtype.kind in "iub" and value.dtype.itemsize <= 2
        options = {"fletcher32": True, "compression": "gzip" if small_numbers else None}
        file.create_dataset(name, data=value, **options if value.size else {})
    else:
        put(file, f"{name}.json", np.frombuffer(json.dumps(value).encode(), np.uint8))


def get(path: Path, name: str) -> Any:
    """What `put` stored under a name, or None if nothing."""
    return get_all(path, [name])[0]


def get_all(path: Path, names: list[str]) -> list[Any]:
    try:
        with h5py.File(path, "r", locking=False) as file:
            if (found := _value(file, "header")["format"]) > FORMAT:
                raise MachineError(f"{path} has format {found}; upgrade lapweave to read it")
            return [_value(file, name) for name in names]
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise MachineError(f"{path} is damaged or missing; delete it and run again") from error


def _value(file: h5py.File, name: str) -> Any:
    if f"{name}.json" in file:
        return json.loads(file[f"{name}.json"][()].tobytes())
    if name not in file:
        return None
    if isinstance(node := file[name], h5py.Dataset):
        return node[()]
    parts = node["data"][()], node["indices"][()], node["indptr"][()]
    return sparse.csr_array(parts, tuple(node["shape"][()]))

"""A user's npz, MATLAB or HDF5 file. Nothing in one is ever unpickled."""

import zipfile
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy import sparse
from scipy.io import loadmat

from lapweave._utils.errors import InputError, unknown
from lapweave._utils.memory import require_memory
from lapweave.core.labels import parse_labels
from lapweave.data.dataset import Items
from lapweave.data.io.damage import reading
from lapweave.data.io.grid import as_text
from lapweave.data.io.hdf5 import read_hdf5
from lapweave.data.io.table_files import ARRAY_FILES
from lapweave.data.spec import DatasetSpec
from lapweave.numerics.arrays import dense

FEATURES = ("X", "x", "features", "fea", "data")
LABELS = ("y", "Y", "label", "labels", "gnd", "target")
MATLAB_OBJECTS = "A string, categorical or table cannot be read; convert it, as with cellstr."


def holds_arrays(path: Path) -> bool:
    return path.suffix.lower() in ARRAY_FILES


def array_items(path: Path, spec: DatasetSpec, labeled: bool = True) -> Items:
    arrays = read_arrays(path)

    def array(key: str, given: str | list[str] | None, usual: tuple[str, ...] = ()) -> Any:
        """The array that the spec's `key` names, or else the first with a usual name."""
        names = np.ravel(given or usual).tolist()
        if given and len(names) > 1:
            raise InputError(f"`{key}` must name one array of {path}")
        for name in names:
            if name in arrays:
                return arrays[name]
        advice = f"Name it with `{key}`." + f" {MATLAB_OBJECTS}" * (path.suffix.lower() == ".mat")
        raise InputError(f"{path}: {unknown('array', names[0], arrays)} {advice}")

    def column(key: str, given: str | None, usual: tuple[str, ...] = ()) -> list[str]:
        with reading(f"the {key}s of {path}"):
            values = _texts(array(key, given, usual))
        if len(values) != n:
            raise InputError(f"{path} has {n} rows of features, but {len(values)} {key}s")
        return values

    X = array("features", spec.features, FEATURES)
    if 0 in X.shape:
        raise InputError(f"{path} has no data: its features have the shape {X.shape}")
    X = sparse.csr_array(X) if sparse.issparse(X) else np.reshape(X, (len(np.atleast_1d(X)), -1))
    n = X.shape[0]
    cells = column("label", spec.label, LABELS) if labeled else [""] * n
    ids = column("id", spec.id) if spec.id else ()
    groups = column("group", spec.group) if spec.group else ()
    return Items("rows", X, parse_labels(cells, spec.minus_one), ids, groups)


def _texts(values: Any) -> list[str]:
    texts: list[str] = []
    for cell in dense(values).ravel().tolist():
        # A MATLAB cell array wraps each value in an array, which is empty for a missing value.
        while isinstance(cell, np.ndarray) and cell.size <= 1:
            cell = cell.item() if cell.size else ""
        if cell is None or isinstance(cell, np.ndarray | tuple):
            raise ValueError(f"entry {len(texts) + 1} is not one number or one text")
        texts.append(as_text(cell))
    return texts


def read_arrays(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"{path} does not exist, or is not a file")
    with reading(path):
        if h5py.is_hdf5(path):
            return read_hdf5(path)
        if path.suffix.lower() == ".mat":
            return {name: value for name, value in loadmat(path).items() if name[0] != "_"}
        return _npz(path)


def _npz(path: Path) -> dict[str, Any]:
    with zipfile.ZipFile(path) as packed:
        size = sum(entry.file_size for entry in packed.infolist())
    require_memory(2 * size, f"reading {path}", "use fewer points")
    try:
        with np.load(path, allow_pickle=False) as file:
            if "format" in file:
                return {"X": sparse.load_npz(path)}
            return {name: np.asarray(array) for name, array in file.items()}
    except ValueError as error:
        if "allow_pickle" in str(error):
            raise ValueError("it holds pickled objects; save text with dtype=str") from None
        raise

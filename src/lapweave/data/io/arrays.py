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
from lapweave.data.dataset import Items
from lapweave.data.io.damage import reading
from lapweave.data.io.hdf5 import read_hdf5
from lapweave.data.io.parsing import label_names
from lapweave.data.io.sheets import as_text
from lapweave.numerics.arrays import dense

ARRAY_FILES = (".npz", ".mat", ".h5", ".hdf5")
FEATURES = ("X", "x", "features", "fea", "data")
LABELS = ("y", "Y", "label", "labels", "gnd", "target")
MATLAB_OBJECTS = "A string, categorical or table cannot be read; convert it, as with cellstr."


def holds_arrays(path: str | Path) -> bool:
    return Path(path).suffix.lower() in ARRAY_FILES


def array_items(path: Path, spec: dict[str, Any], labeled: bool = True) -> Items:
    arrays = read_arrays(path)

    def array(key: str, usual: tuple[str, ...] = ()) -> Any:
        names = np.ravel(spec.get(key, usual)).tolist()
        if key in spec and len(names) > 1:
            raise InputError(f"`{key}` must name one array of {path}")
        for name in names:
            if name in arrays:
                return arrays[name]
        advice = f"Name it with `{key}`." + f" {MATLAB_OBJECTS}" * (path.suffix.lower() == ".mat")
        raise InputError(f"{path}: {unknown('array', names[0], arrays)} {advice}")

    def column(key: str, usual: tuple[str, ...] = ()) -> list[str]:
        with reading(f"the {key}s of {path}"):
            values = _texts(array(key, usual))
        if len(values) != X.shape[0]:
            raise InputError(
                f"{path} has {X.shape[0]} rows of features, but {len(values)} of {key}"
            )
        return values

    X = array("features", FEATURES)
    if 0 in X.shape:
        raise InputError(f"{path} has no data: its features have the shape {X.shape}")
    X = X if sparse.issparse(X) else np.reshape(X, (len(np.atleast_1d(X)), -1))
    labels = label_names(column("label", LABELS), spec) if labeled else [None] * X.shape[0]

    ids, groups = (column(key) if key in spec else () for key in ("id", "group"))
    return Items("rows", sparse.csr_array(X) if sparse.issparse(X) else X, labels, ids, groups)


def _texts(values: Any) -> list[str]:
    texts: list[str] = []
    for cell in dense(values).ravel().tolist():
        # A MATLAB cell holds each value in an array of its own, and no value in an empty one.
        while isinstance(cell, np.ndarray) and cell.size <= 1:
            cell = cell.item() if cell.size else ""
        if cell is None or isinstance(cell, np.ndarray | tuple):
            raise ValueError(f"entry {len(texts) + 1} is not one number or one text")
        texts.append(as_text(cell))
    return texts


def read_arrays(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"{path} is not a file that exists")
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

"""A user's npz, MATLAB or HDF5 file. Nothing in one is ever unpickled."""

import zipfile
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy import sparse
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from lapweave.arrays import Array
from lapweave.datasets.cells import as_text
from lapweave.datasets.dataset import Items
from lapweave.datasets.values import label_names
from lapweave.errors import InputError, unknown
from lapweave.memory import require_memory

ARRAY_FILES = (".npz", ".mat", ".h5", ".hdf5")
FEATURES = ("X", "x", "features", "fea", "data")
LABELS = ("y", "Y", "label", "labels", "gnd", "target")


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
        raise InputError(f"{path}: {unknown('array', names[0], arrays)} Name it with `{key}`.")

    def column(key: str, usual: tuple[str, ...] = ()) -> list[str]:
        values = _texts(array(key, usual))
        if len(values) != X.shape[0]:
            raise InputError(
                f"{path} has {X.shape[0]} rows of features, but {len(values)} of {key}"
            )
        return values

    X = array("features", FEATURES)
    X = X if sparse.issparse(X) else np.reshape(X, (len(np.atleast_1d(X)), -1))
    labels = label_names(column("label", LABELS)) if labeled else [None] * X.shape[0]

    ids, groups = (column(key) if key in spec else () for key in ("id", "group"))
    return Items("rows", sparse.csr_array(X) if sparse.issparse(X) else X, labels, ids, groups)


def _texts(values: Array) -> list[str]:
    # A MATLAB cell holds each value in an array of its own, and no value in an empty one.
    cells = (
        np.ravel(cell).tolist() if isinstance(cell, np.ndarray) else [cell]
        for cell in values.ravel().tolist()
    )
    return [as_text(cell[0]) if cell else "" for cell in cells]


def read_arrays(path: Path) -> dict[str, Any]:
    try:
        if h5py.is_hdf5(path):
            return _hdf5(path)
        if path.suffix.lower() == ".mat":
            return {name: value for name, value in loadmat(path).items() if name[0] != "_"}
        with zipfile.ZipFile(path) as packed:
            size = sum(entry.file_size for entry in packed.infolist())
        require_memory(2 * size, f"reading {path}", "use fewer points")
        with np.load(path, allow_pickle=False) as file:
            return {"X": sparse.load_npz(path)} if "format" in file else dict(file)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, MatReadError) as error:
        pickled = "allow_pickle" in str(error)
        cause = "it holds pickled objects; save text with dtype=str" if pickled else error
        raise InputError(f"cannot read {path}: {cause}") from None


def _hdf5(path: Path) -> dict[str, Array]:
    with h5py.File(path) as file:
        names: list[str] = []
        file.visit(names.append)
        found = {name: file[name] for name in names if isinstance(file[name], h5py.Dataset)}
        for name, array in found.items():
            if array.external or array.is_virtual:
                raise ValueError(f"{name} points into another file")
        size = sum(array.nbytes for array in found.values())
        require_memory(2 * size, f"reading {path}", "use fewer points")
        # MATLAB writes its arrays transposed.
        return {
            n: np.transpose(a[()]) if "MATLAB_class" in a.attrs else np.asarray(a[()])
            for n, a in found.items()
        }

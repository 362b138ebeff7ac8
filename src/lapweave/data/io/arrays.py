"""A user's NumPy, MATLAB, HDF5 or AnnData file. Nothing in one is ever unpickled."""

import zipfile
from collections.abc import Sequence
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
from lapweave.data.io import h5ad
from lapweave.data.io.damage import reading
from lapweave.data.io.hdf5 import read_hdf5
from lapweave.data.io.label_arrays import label_texts, texts
from lapweave.data.io.label_tables import labels_of_rows
from lapweave.data.io.no_labels import NoLabelsError, require_new_name
from lapweave.data.io.table_files import ARRAY_FILES
from lapweave.data.spec import DatasetSpec

FEATURES = ("X", "x", "features", "fea", "data")
LABELS = ("y", "Y", "label", "labels", "gnd", "target")
MATLAB_OBJECTS = "A string, categorical or table cannot be read; convert it, as with cellstr."


def holds_arrays(path: Path) -> bool:
    return path.suffix.lower() in ARRAY_FILES


def array_items(path: Path, spec: DatasetSpec, labeled: bool = True) -> Items:
    X, ids, arrays = _features(path, spec)
    if 0 in X.shape:
        raise InputError(f"{path} has no data: its features have the shape {X.shape}")
    X = sparse.csr_array(X) if sparse.issparse(X) else np.reshape(X, (len(np.atleast_1d(X)), -1))
    n = X.shape[0]

    def counted(cells: list[str], key: str) -> list[str]:
        if len(cells) != n:
            raise InputError(f"{path} has {n} rows of features, but {len(cells)} {key}s")
        return cells

    def column(key: str, name: str) -> list[str]:
        with reading(f"the {key}s of {path}"):
            return counted(texts(_chosen(path, arrays, key, name)), key)

    if spec.id and (spec.id in arrays or not spec.labels):  # else it is a column of `labels`
        ids = column("id", spec.id)
    groups = column("group", spec.group) if spec.group else ()
    notes: Sequence[str] = ()
    if not labeled:
        cells = [""] * n
    elif spec.labels is None and spec.may_lack_labels and _lacks_labels(path, arrays, spec.label):
        cells, notes = [""] * n, [f"{path.name} has no labels."]
    elif spec.labels is None:
        if path.suffix.lower() == ".npy":
            raise NoLabelsError(
                f"{path} holds one array; name the file of its labels with `labels`"
            )
        cells = _labels(path, arrays, spec.label, n)
    elif holds_arrays(Path(spec.labels)):
        cells = read_labels(Path(spec.labels), spec, n)
    else:
        cells, notes = labels_of_rows(Path(spec.labels), spec, n, ids)
    labels = parse_labels(counted(cells, "label"), spec.minus_one)
    return Items("rows", X, labels, ids, groups, notes=notes)


def _lacks_labels(path: Path, arrays: dict[str, Any], name: str | None) -> bool:
    if arrays.keys() & ([name] if name else LABELS):
        return False
    require_new_name(name or "label", arrays, path)
    return True


def read_labels(path: Path, spec: DatasetSpec, rows: int) -> list[str]:
    """The labels in a file of their own, as text."""
    arrays = read_arrays(path)
    return _labels(path, arrays, _only_name(arrays) or spec.label, rows)


def _labels(path: Path, arrays: dict[str, Any], name: str | None, rows: int) -> list[str]:
    with reading(f"the labels of {path}"):
        return label_texts(_chosen(path, arrays, "label", name, LABELS), rows)


def _features(path: Path, spec: DatasetSpec) -> tuple[Any, Sequence[str], dict[str, Any]]:
    """The features, the rows' names if the format has them, and the other arrays."""
    if len(names := spec.feature_names) > 1:
        raise InputError(f"`features` must name one array of {path}")
    name = names[0] if names else None
    if path.suffix.lower() == ".h5ad":
        with reading(path):
            return h5ad.read_matrix(path, name or "X"), *h5ad.read_obs(path)
    arrays = read_arrays(path)
    return _chosen(path, arrays, "features", name or _only_name(arrays), FEATURES), (), arrays


def _only_name(arrays: dict[str, Any]) -> str | None:
    return next(iter(arrays)) if len(arrays) == 1 else None


def _chosen(
    path: Path, arrays: dict[str, Any], key: str, given: str | None, usual: tuple[str, ...] = ()
) -> Any:
    """The array that the spec's `key` names, or else the first with a usual name."""
    names = [given] if given else usual
    for name in names:
        if name in arrays:
            return arrays[name]
    advice = f"Name it with `{key}`." + f" {MATLAB_OBJECTS}" * (path.suffix.lower() == ".mat")
    raise InputError(f"{path}: {unknown('array', names[0], arrays)} {advice}")


def read_arrays(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"{path} does not exist, or is not a file")
    with reading(path):
        if h5py.is_hdf5(path):
            return read_hdf5(path)
        if path.suffix.lower() == ".mat":
            return {name: value for name, value in loadmat(path).items() if name[0] != "_"}
        try:
            return {"X": _npy(path)} if path.suffix.lower() == ".npy" else _npz(path)
        except ValueError as error:
            if "allow_pickle" in str(error):
                raise ValueError("it holds pickled objects; save text with dtype=str") from None
            raise


def _npy(path: Path) -> Any:
    require_memory(2 * path.stat().st_size, f"reading {path}", "use fewer points")
    with path.open("rb") as file:
        return np.lib.format.read_array(file, allow_pickle=False)


def _npz(path: Path) -> dict[str, Any]:
    with zipfile.ZipFile(path) as packed:
        size = sum(entry.file_size for entry in packed.infolist())
    require_memory(2 * size, f"reading {path}", "use fewer points")
    with np.load(path, allow_pickle=False) as file:
        if "format" in file:
            return {"X": sparse.load_npz(path)}
        return {name: np.asarray(array) for name, array in file.items()}

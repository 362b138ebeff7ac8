"""AnnData's .h5ad files. Only the matrix that is asked for is read, since each may be huge."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy import sparse

from lapweave._utils.errors import InputError
from lapweave.data.io.hdf5 import own_nodes, require_room

SPARSE = {"csr_matrix": sparse.csr_array, "csc_matrix": sparse.csc_array}
MATRIX_GROUPS = ("", "obsm/", "layers/", "obsp/")


def read_matrix(path: Path, name: str) -> Any:
    """`X`, `raw/X`, or an entry of `obsm`, `layers` or `obsp`."""
    with h5py.File(path) as file:
        nodes = own_nodes(file)
        matrices = {
            key.removeprefix(group): node
            for key, node in sorted(nodes.items())
            for group in MATRIX_GROUPS
            if key.startswith(group) and _is_matrix(node) and _is_per_cell(key)
        } | ({"X": nodes["X"]} if "X" in nodes else {})
        if name not in matrices:
            found = [key for key in matrices if not key.startswith(MATRIX_GROUPS[1:])]
            raise InputError(f"{path} has no matrix {name!r}; it has {found}")
        node = matrices[name]
        if isinstance(node, h5py.Dataset):
            require_room(path, [node])
            return node[()]
        parts = [nodes[f"{node.name[1:]}/{part}"] for part in ("data", "indices", "indptr")]
        require_room(path, parts)
        matrix = SPARSE[node.attrs["encoding-type"]](
            tuple(part[()] for part in parts), tuple(node.attrs["shape"])
        )
        matrix.check_format()
        return matrix


def _is_matrix(node: Any) -> bool:
    return node.attrs.get("encoding-type") in SPARSE or getattr(node, "ndim", 0) == 2


def _is_per_cell(key: str) -> bool:
    return key in ("X", "raw/X") or key.startswith(MATRIX_GROUPS[1:])


def read_obs(path: Path) -> tuple[list[str], dict[str, Any]]:
    """The cells' names, and the columns of `obs`, with blanks for missing values."""
    with h5py.File(path) as file:
        nodes = own_nodes(file)
        if not isinstance(obs := nodes.get("obs"), h5py.Group):
            raise ValueError("it has no `obs`, or is from before anndata 0.7; save it again")
        require_room(path, [node for key, node in nodes.items() if key.startswith("obs/")])
        names = [obs.attrs["_index"], *obs.attrs["column-order"]]
        columns = {name: _column(nodes, name) for name in names}
    return list(map(str, columns[names[0]])), columns


def _column(nodes: dict[str, Any], name: str) -> Any:
    key = f"obs/{name}"
    if f"{key}/codes" in nodes:
        return _categories(_column(nodes, f"{name}/categories"), nodes[f"{key}/codes"])
    if f"obs/__categories/{name}" in nodes:  # as anndata 0.7 wrote them
        return _categories(_column(nodes, f"__categories/{name}"), nodes[key])
    if f"{key}/mask" in nodes:
        return np.where(nodes[f"{key}/mask"][()], "", _column(nodes, f"{name}/values"))
    node = nodes[key]
    return (node.asstr() if h5py.check_string_dtype(node.dtype) else node)[()].astype(object)


def _categories(categories: Any, codes: Any) -> Any:
    return np.append(categories, "")[codes[()]]  # the code of a missing value is -1

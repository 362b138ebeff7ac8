"""The arrays of an HDF5 file, which is also what MATLAB 7.3 saves."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy import sparse

from lapweave._utils.memory import require_memory


def read_hdf5(path: Path) -> dict[str, Any]:
    """The arrays by name. MATLAB's variables take the form that SciPy's `loadmat` gives them."""
    with h5py.File(path) as file:
        nodes = own_nodes(file)
        require_room(path, nodes.values())
        return {name: _value(node) for name, node in nodes.items() if _is_variable(node)}


def own_nodes(file: Any) -> dict[str, Any]:
    """The file's groups and arrays by their paths. None of them leads to another file."""
    nodes: dict[str, Any] = {}
    file.visititems(nodes.__setitem__)
    for name, node in nodes.items():
        if isinstance(node, h5py.Dataset) and (node.external or node.is_virtual):
            raise ValueError(f"{name} points into another file")
    return nodes


def require_room(path: Path, nodes: Iterable[Any]) -> None:
    size = sum(node.nbytes for node in nodes if isinstance(node, h5py.Dataset))
    require_memory(2 * size, f"reading {path}", "use fewer points")


def _is_variable(node: Any) -> bool:
    # MATLAB keeps the contents of cells and objects in these groups.
    if node.name.startswith(("/#refs#", "/#subsystem#")) or "MATLAB_sparse" in node.parent.attrs:
        return False
    return _is_array(node)


def _is_array(node: Any) -> bool:
    # A string, categorical or table is an object, whose array holds only handles.
    is_object = "MATLAB_object_decode" in node.attrs
    return "MATLAB_sparse" in node.attrs or (isinstance(node, h5py.Dataset) and not is_object)


def _value(node: Any) -> Any:
    if "MATLAB_sparse" in node.attrs:
        return _sparse(node)
    if node.attrs.get("MATLAB_empty"):  # its values are only its dimensions
        return np.empty(0)
    values = np.asarray(node[()])
    if h5py.check_ref_dtype(node.dtype):
        values = _cells(node.file, values)
    if "MATLAB_class" not in node.attrs:
        return values
    values = values.T  # MATLAB stores arrays by column
    if node.attrs["MATLAB_class"] in (b"char", "char"):
        return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in values])
    return values


def _cells(file: Any, references: Any) -> Any:
    cells = np.empty(references.shape, object)
    for place, reference in np.ndenumerate(references):
        target = file[reference]
        cells[place] = _value(target) if _is_array(target) else None
    return cells


def _sparse(group: Any) -> sparse.csc_array:
    starts = group["jc"][()]
    # A matrix of zeros is saved without values and row numbers.
    values, rows = (np.asarray(group.get(name, [])) for name in ("data", "ir"))
    shape = int(group.attrs["MATLAB_sparse"]), len(starts) - 1
    matrix = sparse.csc_array((values, rows, starts), shape, dtype=float)
    matrix.check_format()
    return matrix

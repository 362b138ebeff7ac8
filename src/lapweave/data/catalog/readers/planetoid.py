"""Citation graphs with the public split of Planetoid (Yang, Cohen and Salakhutdinov 2016)."""

import pickle
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from lapweave.data.catalog.download import pinned_files
from lapweave.data.catalog.entries import Entry
from lapweave.data.dataset import Items
from lapweave.data.io.label_arrays import label_texts
from lapweave.numerics.arrays import as_edge_weights


class SavedMatrix:
    """Receives the attributes of a pickled CSR matrix, in place of SciPy's class of 2016."""


class DataUnpickler(pickle.Unpickler):
    """Builds arrays and containers, and refuses to import anything that a pickle names."""

    def find_class(self, module: str, name: str) -> Any:
        allowed = {
            "__builtin__.list": list,
            "collections.defaultdict": defaultdict,
            "numpy.core.multiarray._reconstruct": np.empty(0).__reduce__()[0],
            "numpy.dtype": np.dtype,
            "numpy.ndarray": np.ndarray,
            "scipy.sparse.csr.csr_matrix": SavedMatrix,
        }
        if f"{module}.{name}" not in allowed:
            raise pickle.UnpicklingError(f"it names {module}.{name}, which is not data")
        return allowed[f"{module}.{name}"]


def read(folder: Path, entry: Entry) -> Items:
    files = {name.split(".", 2)[2]: path for name, path in pinned_files(entry, folder).items()}

    def unpickled(part: str) -> Any:
        with files[part].open("rb") as file:
            value = DataUnpickler(file, encoding="latin-1").load()
        if isinstance(value, SavedMatrix):
            saved = vars(value)
            arrays = saved["data"], saved["indices"], saved["indptr"]
            return sparse.csr_array(arrays, saved["_shape"])
        return value

    neighbors = unpickled("graph")
    n = len(neighbors)
    test = np.loadtxt(files["test.index"], int)
    # The files hold the other nodes and then the test nodes. In Citeseer, 15 nodes are in neither.
    nodes = np.concatenate([np.arange(len(unpickled("ally"))), test])
    to_nodes = sparse.csr_array((np.ones(len(nodes)), (nodes, range(len(nodes)))), (n, len(nodes)))
    X = to_nodes @ sparse.vstack([unpickled("allx"), unpickled("tx")])
    one_hot = to_nodes @ np.vstack([unpickled("ally"), unpickled("ty")])
    citations = np.array([(node, other) for node in neighbors for other in neighbors[node]])
    A = sparse.csr_array((np.ones(len(citations)), citations.T), (n, n))
    labeled = len(unpickled("y"))
    return Items(
        "rows",
        X,
        [label or None for label in label_texts(one_hot, n)],
        official={str(labeled): np.arange(labeled)[None]},
        test_rows=np.sort(test),
        edges=as_edge_weights((A + A.T).sign()),
    )

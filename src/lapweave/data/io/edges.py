"""A user's own graph and constraints: matrices, or tables of links between named rows."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from lapweave._utils.errors import InputError, unknown
from lapweave._utils.text import normalized
from lapweave.data.columns.numbers import numbers
from lapweave.data.dataset import Items
from lapweave.data.io.arrays import holds_arrays, read_arrays
from lapweave.data.io.columns import labels_by_name, open_labeled
from lapweave.data.io.table_files import read_table
from lapweave.data.spec import DatasetSpec
from lapweave.data.table import Table
from lapweave.numerics.arrays import Array, as_edge_weights

LINKS = {"must": 1, "must link": 1, "cannot": 0, "cannot link": 0}


def node_items(spec: DatasetSpec) -> Items:
    """The nodes of a graph without features, labeled by a table."""
    assert spec.graph and spec.labels
    table, label = open_labeled(Path(spec.labels), spec)
    linked = _node_names(Path(spec.graph))
    names = _node_column(table, label, set(linked)) if spec.id is None else table.text(spec.id)
    labels = labels_by_name(table, names, label, spec)
    if "" in names:
        raise InputError(f"{table.path}, row {names.index('') + 1} below the header, names no node")
    ids = list(dict.fromkeys(linked + names))
    return Items("nodes", np.empty((len(ids), 0)), [labels.get(name) for name in ids], ids)


def _node_column(table: Table, label: str, nodes: set[str]) -> list[str]:
    """The first column that names a node. One with no header is likely an index, so is last."""
    others = [i for i in range(len(table.names)) if i != table.index(label)]
    for column in sorted(others, key=lambda i: not table.names[i]):
        if not nodes.isdisjoint(names := table.cells[:, column].tolist()):
            return names
    raise InputError(f"{table.path} needs a column of node names, spelled as in the graph")


def _node_names(path: Path) -> list[str]:
    if holds_arrays(path):
        return [str(row) for row in range(_matrix(path).shape[0])]
    table = read_table(path, ["source"])
    return _names(table, "source") + _names(table, "target")


def read_graph(path: Path, ids: Sequence[str], decimal: str | None = None) -> sparse.csr_array:
    if holds_arrays(path):
        W = _matrix(path)
        if W.shape[0] != len(ids):
            raise InputError(f"{path} has {W.shape[0]} nodes for {len(ids)} rows")
        return as_edge_weights(W)
    return as_edge_weights(_edge_list(read_table(path, ["source"], decimal=decimal), ids))


def _edge_list(table: Table, ids: Sequence[str]) -> sparse.csr_array:
    """Each line is an undirected edge, and counts once however often it is listed.

    The matrix is asymmetric only where an edge's two directions are listed with different weights.
    """
    source, target = _ends(table, ids).T
    weights = np.ones(len(source))
    if table.has("weight"):
        weights = numbers(table, table.index("weight"))
    elif near := [name for name in table.names if "weight" in normalized(name)]:
        raise InputError(f"{table.path}: name the column {near[0]!r} `weight`, or remove it")
    n = len(ids)
    listed, first, edge = np.unique(source * n + target, return_index=True, return_inverse=True)
    if (clashes := (weights != weights[first[edge]]) & (source != target)).any():
        row = clashes.argmax()
        raise InputError(
            f"{table.path}, rows {first[edge[row]] + 1} and {row + 1} below the header, give the "
            f"edge from {ids[source[row]]!r} to {ids[target[row]]!r} different weights; "
            "list it once, with the weight that you mean (such as their sum)"
        )
    one_way = first[~np.isin((target * n + source)[first], listed)]
    rows = np.concatenate([source[first], target[one_way]])
    columns = np.concatenate([target[first], source[one_way]])
    return sparse.csr_array((weights[np.concatenate([first, one_way])], (rows, columns)), (n, n))


def read_pairs(path: Path, ids: Sequence[str]) -> Array:
    table = read_table(path, ["source"])
    links = [normalized(link.replace("-", " ")) for link in table.text("link")]
    if invalid := set(links) - LINKS.keys():
        raise InputError(f"{path}: {unknown('link', min(invalid), LINKS)}")
    return np.column_stack([_ends(table, ids), [LINKS[link] for link in links]])


def _matrix(path: Path) -> sparse.csr_array:
    arrays = read_arrays(path).values()
    squares = [A for A in arrays if A.ndim == 2 and A.shape[0] == A.shape[1] > 1]
    if len(squares) != 1:
        raise InputError(f"{path} must hold one square matrix, and holds {len(squares)}")
    return sparse.csr_array(squares[0])


def _names(table: Table, end: str) -> list[str]:
    names = table.text(end)
    if "" in names:
        raise InputError(f"{table.place(names.index(''), table.index(end))}: the cell is empty")
    return names


def _ends(table: Table, ids: Sequence[str]) -> Array:
    """The two rows that each link joins, as positions in `ids`."""
    rows = {name: row for row, name in enumerate(ids)}
    if len(rows) < len(ids):
        raise InputError(f"{table.path} links rows by id, but some rows share one")
    ends = _names(table, "source") + _names(table, "target")
    if missing := [name for name in ends if name not in rows]:
        raise InputError(f"{table.path} links {missing[0]!r}, but no row has that id")
    return np.reshape([rows[name] for name in ends], (2, -1)).T

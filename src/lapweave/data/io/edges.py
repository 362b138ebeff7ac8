"""A user's own graph and constraints: matrices, or tables of links between named rows."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from lapweave._utils.errors import InputError, unknown
from lapweave._utils.text import normalized
from lapweave.core.labels import as_whole_number, parse_labels
from lapweave.data.columns.numbers import numbers
from lapweave.data.dataset import Items
from lapweave.data.io import h5ad
from lapweave.data.io.arrays import holds_arrays, read_arrays, read_labels
from lapweave.data.io.damage import reading
from lapweave.data.io.edge_lists import EdgeList, read_edge_list
from lapweave.data.io.label_tables import by_name, listed_names, name_column, open_labels
from lapweave.data.spec import DatasetSpec
from lapweave.numerics.arrays import Array, as_edge_weights

LINKS = {"must": 1, "must link": 1, "cannot": 0, "cannot link": 0}


def node_items(spec: DatasetSpec) -> Items:
    """The nodes of a graph without features, labeled by a table or an array."""
    assert spec.graph
    if not spec.labels:
        ids = list(dict.fromkeys(read_edge_list(Path(spec.graph)).nodes()))
        return Items("nodes", np.empty((len(ids), 0)), [None] * len(ids), ids)
    graph, source = Path(spec.graph), Path(spec.labels)
    if holds_arrays(graph):
        ids = [str(row) for row in range(_matrix(graph).shape[0])]
    else:
        listed = () if holds_arrays(source) else listed_names(source, spec)
        ids = list(dict.fromkeys(read_edge_list(graph, listed).nodes()))
    notes: list[str] = []
    if holds_arrays(source):
        cells = read_labels(source, spec, len(ids))
        labels = {str(row): label for row, label in enumerate(parse_labels(cells, spec.minus_one))}
        if strays := set(ids) - labels.keys():
            raise InputError(
                f"{source} labels the nodes 0 to {len(cells) - 1}, but {graph} has {min(strays)!r}"
            )
        names = list(labels)
    else:
        table, label = open_labels(source, spec, set(ids))
        if not (names := name_column(table, label, spec, set(ids))):
            raise InputError(f"{source} needs a column of node names, spelled as in the graph")
        if "" in names:
            raise InputError(f"{source}, row {names.index('') + 1} below the header, names no node")
        parsed = parse_labels(table.cells[:, label].tolist(), spec.minus_one)
        labels, notes = by_name(source, names, parsed), table.notes
    if unlinked := sorted(set(names) - set(ids)):
        notes.append(f"No edge reaches {len(unlinked):,} of the nodes, such as {unlinked[0]!r}.")
    ids = list(dict.fromkeys(ids + names))
    return Items("nodes", np.empty((len(ids), 0)), list(map(labels.get, ids)), ids, notes=notes)


def read_graph(
    path: Path, ids: Sequence[str], decimal: str | None = None
) -> tuple[sparse.csr_array, list[str]]:
    """The weights between the rows with these `ids`, and notes on how they were read."""
    if holds_arrays(path):
        W = _matrix(path)
        if W.shape[0] != len(ids):
            raise InputError(f"{path} has {W.shape[0]} nodes for {len(ids)} rows")
        return as_edge_weights(W), []
    edges = read_edge_list(path, set(ids), decimal)
    return as_edge_weights(_weights(edges, ids)), edges.notes


def _weights(edges: EdgeList, ids: Sequence[str]) -> sparse.csr_array:
    """Each line is an undirected edge, and counts once however often it is listed.

    The matrix is asymmetric only where an edge's two directions are listed with different weights.
    """
    table = edges.table
    source, target = _ends(edges, ids).T
    weights = np.ones(len(source)) if edges.weight is None else numbers(table, edges.weight)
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
    pairs = read_edge_list(path, set(ids))
    links = [normalized(link.replace("-", " ")) for link in pairs.table.text("link")]
    if invalid := set(links) - LINKS.keys():
        raise InputError(f"{path}: {unknown('link', min(invalid), LINKS)}")
    return np.column_stack([_ends(pairs, ids), [LINKS[link] for link in links]])


def _matrix(path: Path) -> sparse.csr_array:
    if path.suffix.lower() == ".h5ad":
        return sparse.csr_array(reading(path)(h5ad.read_matrix)(path, "connectivities"))
    arrays = read_arrays(path).values()
    squares = [A for A in arrays if A.ndim == 2 and A.shape[0] == A.shape[1] > 1]
    if len(squares) != 1:
        raise InputError(f"{path} must hold one square matrix, and holds {len(squares)}")
    return sparse.csr_array(squares[0])


def _ends(edges: EdgeList, ids: Sequence[str]) -> Array:
    """The two rows that each link joins, as positions in `ids`."""
    path = edges.table.path
    rows = {as_whole_number(name): row for row, name in enumerate(ids)}
    if len(rows) < len(ids):
        raise InputError(f"{path} links rows by id, but some rows share one")
    ends = edges.nodes()
    if missing := [name for name in ends if name not in rows]:
        raise InputError(
            f"{path} links {missing[0]!r}, but no row has that id; the ids go from {ids[0]!r} to "
            f"{ids[-1]!r}. If another column names the rows, give it as `id`"
        )
    return np.reshape([rows[name] for name in ends], (2, -1)).T

"""A user's own graph and constraints: tables of links between named rows."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from lapweave.arrays import Array
from lapweave.datasets.own_arrays import holds_arrays, read_arrays
from lapweave.datasets.table import Table, plain, read_table
from lapweave.datasets.values import numbers
from lapweave.errors import InputError, unknown
from lapweave.weights import as_edge_weights

LINKS = {"must": 1, "must link": 1, "cannot": 0, "cannot link": 0}


def node_names(path: Path) -> list[str]:
    if holds_arrays(path):
        return [str(row) for row in range(_matrix(path).shape[0])]
    table = read_table(path, ["source"])
    return list(dict.fromkeys(table.text("source") + table.text("target")))


def read_graph(path: Path, ids: Sequence[str]) -> sparse.csr_array:
    if holds_arrays(path):
        W = _matrix(path)
        if W.shape[0] != len(ids):
            raise InputError(f"{path} has {W.shape[0]} nodes for {len(ids)} rows")
        return as_edge_weights(W)
    table = read_table(path, ["source"])
    ends = _ends(table, ids)
    weights = (
        numbers(table, [table.index("weight")])[:, 0] if table.has("weight") else np.ones(len(ends))
    )
    ends, first = np.unique(ends, axis=0, return_index=True)  # an edge listed twice counts once
    return as_edge_weights(sparse.csr_array((weights[first], ends.T), (len(ids), len(ids))))


def read_pairs(path: Path, ids: Sequence[str]) -> Array:
    table = read_table(path, ["source"])
    links = [plain(link.replace("-", " ")) for link in table.text("link")]
    for link in set(links) - LINKS.keys():
        raise InputError(f"{path}: {unknown('link', link, LINKS)}")
    return np.column_stack([_ends(table, ids), [LINKS[link] for link in links]])


def _matrix(path: Path) -> sparse.csr_array:
    squares = [
        A for A in read_arrays(path).values() if A.ndim == 2 and A.shape[0] == A.shape[1] > 1
    ]
    if len(squares) != 1:
        raise InputError(f"{path} must hold one square matrix, and holds {len(squares)}")
    return sparse.csr_array(squares[0])


def _ends(table: Table, ids: Sequence[str]) -> Array:
    rows = {name: row for row, name in enumerate(ids)}
    if len(rows) < len(ids):
        raise InputError(f"{table.path} links rows by id, but some rows share one")
    try:
        return np.array(
            [[rows[name] for name in table.text(end)] for end in ("source", "target")]
        ).T
    except KeyError as error:
        raise InputError(f"{table.path} links {error.args[0]!r}, which is no row's id") from None

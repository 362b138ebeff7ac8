"""Recovering a fold's subgraph from what scikit-learn's cross-validation passes to `fit`.

scikit-learn cuts a fit parameter along its rows only, and does not say which rows it kept. In a
symmetric graph they can be worked out: they are the columns that make the rows symmetric again.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lapweave._utils.errors import InputError
from lapweave.numerics.arrays import Array

BRANCHES = 300  # the search gives up after this many
PROBES = 32  # about this many of a column's edges are tested first, to rule it out cheaply


def square_subgraph(graph: Any) -> Any:
    """Drop the columns of the nodes whose rows were left out. Any other graph is unchanged."""
    shape = np.shape(graph)
    if len(shape) != 2 or not 0 < shape[0] < shape[1]:
        return graph
    if isinstance(graph, pd.DataFrame) and graph.index.isin(graph.columns).all():
        return graph[graph.index]
    rows = sparse.csr_array(graph, dtype=float, copy=True)
    rows.sum_duplicates()
    for loops in False, True:
        if (columns := ColumnSearch(rows, loops).only_match()) is not None:
            return rows[:, columns]
    raise InputError(
        f"a graph must be square; got shape {shape}. If cross-validation cut its rows, their "
        "columns are ambiguous: make the graph symmetric, or pass it as a pandas DataFrame"
    )


class ColumnSearch:
    """Branch and bound for each row's own column, given that the rows kept their order.

    Row i's column lies between `low[i]` and `high[i]`.
    """

    def __init__(self, rows: sparse.csr_array, loops: bool) -> None:
        # Single precision, so that a difference in rounding does not hide an edge's mirror image.
        self.W = (rows / (abs(rows).max() or 1)).astype(np.float32).tocsc()
        self.W.eliminate_zeros()
        self.loops = loops
        self.rows = np.arange(rows.shape[0])
        edges = self.W.tocoo()
        self.keys = np.append(np.sort(_keys(edges.row, edges.data, edges.col)), np.inf)
        self.probes = self.rows[:: 1 + self.W.nnz // (PROBES * rows.shape[1])]
        self.probed = self.W[self.probes]
        # Number the runs of equal columns, such as isolated nodes'. Any column of a run will do.
        self.run = np.r_[0, np.cumsum((self.W[:, 1:] != self.W[:, :-1]).sum(axis=0))]

    def only_match(self) -> Array | None:
        """The kept rows' columns, or None if no subgraph fits the rows or several might."""
        kept, nodes = self.W.shape
        pending = [(self.rows, self.rows + nodes - kept)]
        match = None
        for _ in range(BRANCHES):
            if not pending:
                return match
            if (bounds := self._narrowed(*pending.pop())) is None:
                continue
            low, high = bounds
            if len(unsettled := np.flatnonzero(self.run[low] != self.run[high])):
                row = unsettled[len(unsettled) // 2]
                middle = (low[row] + high[row]) // 2
                is_row = self.rows == row
                pending.append((low, np.where(is_row, middle, high)))
                pending.append((np.where(is_row, middle + 1, low), high))
            elif match is None:
                match = low
            elif (self.W[:, match] != self.W[:, low]).nnz:
                break
        return None

    def _narrowed(self, low: Array, high: Array) -> tuple[Array, Array] | None:
        """Tighten the bounds until none can be ruled out. None means that they conflict."""
        while True:
            low = self.rows + np.maximum.accumulate(low - self.rows)
            high = self.rows + np.minimum.accumulate((high - self.rows)[::-1])[::-1]
            if (low > high).any():
                return None
            too_low, too_high = (self._lacks_mirror(bound, low, high) for bound in (low, high))
            if not (too_low | too_high).any():
                too_low, too_high = (self._asymmetric(bound, low, high) for bound in (low, high))
            if not (too_low | too_high).any():
                return low, high
            low, high = low + too_low, high - too_high

    def _lacks_mirror(self, columns: Array, low: Array, high: Array) -> Array:
        """For each row i, whether its column has an edge (j, i) that no edge (i, j) can mirror."""
        incoming = self.probed[:, columns].tocoo()
        j, i, weight = self.probes[incoming.row], incoming.col, incoming.data
        first = self.keys[np.searchsorted(self.keys, _keys(i, weight, low[j]))]
        unmirrored = np.isin(self.rows, i[~(first <= _keys(i, weight, high[j]))])
        return unmirrored if self.loops else unmirrored | (self.W[self.rows, columns] != 0)

    def _asymmetric(self, columns: Array, low: Array, high: Array) -> Array:
        """Whether i's column differs from row i, among the nodes whose columns are known."""
        known = np.flatnonzero(self.run[low] == self.run[high])
        return (self.W[:, columns][known] != self.W[:, low[known]].T).sum(axis=0) > 0


def _keys(row: Array, weight: Array, column: Array) -> Array:
    """Sort keys for (row, weight, column). NumPy sorts complex numbers by real part first."""
    return row * 2.0**32 + weight.view(np.uint32) + 1j * column

"""A fold's own graph, from what scikit-learn's cross-validation hands to `fit`.

scikit-learn cuts a fit parameter along its rows only, and does not say which rows it kept. In a
symmetric graph they can be worked out: they are the columns that make the rows symmetric again.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lapweave._utils.errors import InputError
from lapweave.numerics.arrays import Array

BRANCHES = 300
PROBES = 32  # of a column's edges, which are enough to rule it out


def squared(graph: Any) -> Any:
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
        "columns cannot be told: make the graph symmetric, or pass it as a pandas DataFrame"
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
        self.place = np.arange(rows.shape[0])
        edges = self.W.tocoo()
        self.keys = np.append(np.sort(_keys(edges.row, edges.data, edges.col)), np.inf)
        self.probes = self.place[:: 1 + self.W.nnz // (PROBES * rows.shape[1])]
        self.probed = self.W[self.probes]
        # Equal columns side by side, such as those of isolated nodes, need not be told apart.
        self.kind = np.r_[0, np.cumsum((self.W[:, 1:] != self.W[:, :-1]).sum(axis=0))]

    def only_match(self) -> Array | None:
        """The columns, unless no graph fits the rows, or more than one might."""
        kept, nodes = self.W.shape
        pending, match = [(self.place, self.place + nodes - kept)], None
        for _ in range(BRANCHES):
            if not pending:
                return match
            if (bounds := self._narrowed(*pending.pop())) is None:
                continue
            low, high = bounds
            if len(unsettled := np.flatnonzero(self.kind[low] != self.kind[high])):
                row = unsettled[len(unsettled) // 2]
                middle, is_row = (low[row] + high[row]) // 2, self.place == row
                pending.append((low, np.where(is_row, middle, high)))
                pending.append((np.where(is_row, middle + 1, low), high))
            elif match is None:
                match = low
            elif (self.W[:, match] != self.W[:, low]).nnz:
                break
        return None

    def _narrowed(self, low: Array, high: Array) -> tuple[Array, Array] | None:
        while True:
            low = self.place + np.maximum.accumulate(low - self.place)
            high = self.place + np.minimum.accumulate((high - self.place)[::-1])[::-1]
            if (low > high).any():
                return None
            too_low, too_high = (self._unreturned(bound, low, high) for bound in (low, high))
            if not (too_low | too_high).any():
                too_low, too_high = (self._asymmetric(bound, low, high) for bound in (low, high))
            if not (too_low | too_high).any():
                return low, high
            low, high = low + too_low, high - too_high

    def _unreturned(self, columns: Array, low: Array, high: Array) -> Array:
        """Whether i's column holds an edge from some row j, but row i none within j's bounds."""
        incoming = self.probed[:, columns].tocoo()
        j, i, weight = self.probes[incoming.row], incoming.col, incoming.data
        first = self.keys[np.searchsorted(self.keys, _keys(i, weight, low[j]))]
        unreturned = np.isin(self.place, i[~(first <= _keys(i, weight, high[j]))])
        return unreturned if self.loops else unreturned | (self.W[self.place, columns] != 0)

    def _asymmetric(self, columns: Array, low: Array, high: Array) -> Array:
        """Whether i's column differs from row i, among the nodes whose columns are known."""
        known = np.flatnonzero(self.kind[low] == self.kind[high])
        return (self.W[:, columns][known] != self.W[:, low[known]].T).sum(axis=0) > 0


def _keys(row: Array, weight: Array, column: Array) -> Array:
    """Numbers that sort by row, weight and column, as complex ones sort by real part first."""
    return row * 2.0**32 + weight.view(np.uint32) + 1j * column

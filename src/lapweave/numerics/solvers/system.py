"""The linear systems (L + U) F = B, which differ from split to split only in U and B."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from lapweave.numerics.arrays import Array, Matrix


@dataclass(frozen=True)
class Anchors:
    at: Array  # n by splits, boolean
    weight: float


class Sources(NamedTuple):
    """B in short: in each split, a row of B is the table's row `lookup`, or zero for -1."""

    lookup: Array  # n by splits
    table: Array

    def of(self, rows: Array | slice, split: int) -> Array:
        index = self.lookup[rows, split]
        return self.table[index] * (index >= 0)[:, None]


class Solution(NamedTuple):
    scores: Array  # n by splits by classes
    solver: Literal["iteration", "inverse", "factorization"]
    clusters: int = 0  # in the iteration's coarse space
    refinements: int = 0  # rounds after the iteration's first solve
    faint: int = 0  # rows, over all splits, that a fast solver handed over to a factorization


@dataclass(eq=False)
class System:
    """U is diagonal: the anchors' weight on a split's anchored rows, and `leak` on the others."""

    L: Matrix
    leak: float

    def __len__(self) -> int:
        return int(self.L.shape[0])

    def weights(self, anchors: Anchors, split: int) -> Array:
        return np.where(anchors.at[:, split], anchors.weight, self.leak)

    @cached_property
    def csr(self) -> sparse.csr_array:
        L = sparse.csr_array(self.L)
        return L if L.data.all() else sparse.csr_array(L.multiply(L != 0))

    @cached_property
    def component(self) -> Array:
        # On a symmetric matrix the strong components are the same, and need no transpose.
        return csgraph.connected_components(self.csr, connection="strong")[1]

    @cached_property
    def members(self) -> sparse.csc_array:
        """Components by rows."""
        n = len(self)
        return sparse.csc_array((np.ones(n, bool), self.component, np.arange(n + 1)))

    @cached_property
    def order(self) -> Array:
        """An order of the rows that keeps neighbors close in memory."""
        return csgraph.reverse_cuthill_mckee(self.csr, symmetric_mode=True).astype(np.int32)

    def reached(self, anchors: Anchors) -> Array:
        """Whether each row's component has an anchor, split by split."""
        return (self.members @ anchors.at)[self.component]

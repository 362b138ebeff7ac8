"""The linear systems (L + U) F = B, which differ from split to split only in U and B.

U is diagonal. It holds `Sources.label_weight` on a split's labeled rows, and `System.ridge` on the
others. Without a label weight U is the ridge everywhere, and F = GB for the Green's function
G = (L + ridge I)⁻¹.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from lapweave.numerics.arrays import Array, Matrix
from lapweave.numerics.copies import Copies


class NotConverged(ArithmeticError):
    """A solver gave up, and the next one should be tried."""


class Sources(NamedTuple):
    """The right-hand sides B of all splits, which are zero except on the labeled rows."""

    lookup: Array  # n by splits: a labeled row's place in the table, or else -1
    table: Array  # rows of B, with a column per class
    label_weight: float = 0.0

    def of(self, rows: Array | slice, split: int) -> Array:
        index = self.lookup[rows, split]
        return self.table[index] * (index >= 0)[:, None]


def lookup_for(rows: Array, splits: Array, shape: tuple[int, int]) -> tuple[Array, Copies]:
    """`Sources.lookup` for labels at these rows and splits, and which labels share a table row."""
    groups = Copies.by(rows * shape[1] + splits)
    lookup = np.full(shape, -1, np.int32)
    lookup[rows, splits] = groups.index
    return lookup, groups


class Solution(NamedTuple):
    scores: Array  # n by splits by classes
    solver: str  # the name of the one that gave them
    aggregates: int = 0  # on all of the preconditioner's coarse levels
    refinements: int = 0  # rounds after the iteration's first solve
    faint: int = 0  # rows, over all splits, that were solved again by a factorization
    largest: Array | None = None  # each row's largest score, n by splits, if the solver knows it


@dataclass(eq=False)
class System:
    """What all splits share."""

    L: Matrix
    ridge: float

    def __len__(self) -> int:
        return int(self.L.shape[0])

    @cached_property
    def csr(self) -> sparse.csr_array:
        """L without stored zeros, which SciPy's graph routines would take for edges."""
        L = sparse.csr_array(self.L)
        return L if L.data.all() else sparse.csr_array(L.multiply(L != 0))

    @cached_property
    def diagonal(self) -> Array:
        return self.L.diagonal()

    @cached_property
    def component(self) -> Array:
        # On a symmetric matrix the strong components are the same, and need no transpose.
        return csgraph.connected_components(self.csr, connection="strong")[1]

    def reached(self, B: Sources) -> Array:
        """Whether each row's connected component has a labeled row: n by splits."""
        members, starts = self._components
        labeled = np.logical_or.reduceat(B.lookup.take(members, axis=0) >= 0, starts)
        return labeled.take(self.component, axis=0)

    @cached_property
    def _components(self) -> tuple[Array, Array]:
        """The rows sorted by component, and where each component starts."""
        sizes = np.bincount(self.component)
        return np.argsort(self.component, kind="stable"), np.cumsum(sizes) - sizes

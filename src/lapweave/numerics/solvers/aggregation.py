"""A hierarchy of ever coarser graphs, as in aggregation multigrid.

On each level, every node joins the neighbor to which its members are most strongly tied on average.
A group of nodes that is only weakly tied to the rest so becomes a single node of some level. Such
groups are what makes an iteration slow.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from lapweave.numerics.arrays import Array, read_only
from lapweave.numerics.compiling import compiled
from lapweave.numerics.solvers.triangles import csr_parts

LARGEST_TOP = 1500  # nodes of the last level, whose matrix is inverted
SMOOTHING_STEPS = 6


class Hierarchy(NamedTuple):
    """Level 0 is the matrix's rows. The members of an aggregate are numbered consecutively."""

    order: Array  # of the matrix's rows, which also keeps neighbors close in memory
    smooth: Array  # the vector that the aggregates cut into pieces, by the matrix's own rows
    parents: list[Array]  # for each level but the last, each node's aggregate on the next
    diagonals: list[Array]  # of the Galerkin matrix ZᵀLZ of each level from 1
    top: Array  # the last level's whole matrix


def coarsen(L: sparse.csr_array) -> Hierarchy:
    smooth = _smooth_vector(L)
    sizes, factors = np.ones(L.shape[0]), smooth
    graph = csr_parts(L)
    parents: list[Array] = []
    diagonals = []
    # Applying the last level's inverse should cost less than a product with L.
    while not parents or len(sizes) > min(LARGEST_TOP, 1 + np.sqrt(L.nnz / 2)):
        parent = _aggregates(*graph, sizes, np.arange(len(sizes)))
        sizes = np.bincount(parent, sizes)
        starts, columns, values, diagonal = _contracted(*graph, factors, parent, len(sizes))
        graph = read_only(starts), read_only(columns), read_only(values)
        factors = np.ones(len(sizes))
        parents.append(parent)
        diagonals.append(diagonal)
    top = sparse.csr_array(graph[::-1], (len(sizes), len(sizes))).toarray()

    order = np.arange(len(sizes))
    for level in reversed(range(len(parents))):
        diagonals[level] = diagonals[level][order]
        renumbered = np.argsort(order)[parents[level]]
        order = np.argsort(renumbered, kind="stable")
        parents[level] = renumbered[order]
    return Hierarchy(order, smooth, parents, diagonals, top)


def _smooth_vector(L: sparse.csr_array) -> Array:
    """A vector that L hardly penalizes: the constant, relaxed by Jacobi's method if need be."""
    diagonal = L.diagonal()
    v = np.ones(len(diagonal))
    for _ in range(SMOOTHING_STEPS):
        change = np.divide(L @ v, diagonal, out=np.zeros_like(v), where=diagonal > 0)
        if np.abs(change).max() < 1e-6:
            break
        v = np.clip(v - 0.8 * change, 1e-2, 1e2)
    return v


@compiled()
def _aggregates(indptr: Array, indices: Array, data: Array, sizes: Array, link: Array) -> Array:
    """Each node's aggregate. Nodes without ties share one, so each level halves the nodes.

    `link` is a disjoint-set forest, at first of single nodes. No node links to a later one.
    """
    n = len(sizes)
    loner = -1
    for i in range(n):
        partner, strongest = -1, 0.0
        for entry in range(indptr[i], indptr[i + 1]):
            j = indices[entry]
            if -data[entry] > strongest * sizes[j] and j != i:
                partner, strongest = j, -data[entry] / sizes[j]
        if partner < 0:
            partner = loner = i if loner < 0 else loner
        a, b = i, partner
        while link[a] != link[b]:  # Rem's union
            a, b = (a, b) if link[a] > link[b] else (b, a)
            above = link[a]
            link[a] = link[b]
            a = above
    aggregate = np.empty(n, np.int32)
    count = 0
    for i in range(n):
        aggregate[i] = count if link[i] == i else aggregate[link[i]]
        count += link[i] == i
    return aggregate


@compiled()
def _contracted(
    indptr: Array, indices: Array, data: Array, factors: Array, aggregate: Array, count: int
) -> tuple[Array, Array, Array, Array]:
    """ZᵀLZ in CSR form, and its diagonal. Z has a node's factor in its aggregate's column."""
    first, following = np.empty(count, np.int32), np.empty(len(aggregate), np.int32)
    row, seen_in = np.empty(count), np.empty(count, np.int32)
    for a in range(count):
        first[a], row[a], seen_in[a] = -1, 0, -1
    for i, a in enumerate(aggregate):  # a linked list of each aggregate's members
        following[i] = first[a]
        first[a] = i
    starts, columns = np.empty(count + 1, np.int64), np.empty(len(data) + 1, np.uint32)
    values, diagonal = np.empty(len(data)), np.empty(count)
    end = starts[0] = 0
    for a in range(count):
        i = first[a]
        while i >= 0:
            for entry in range(indptr[i], indptr[i + 1]):
                j = indices[entry]
                b = np.uint32(aggregate[j])
                row[b] += factors[i] * data[entry] * factors[j]
                columns[end] = b
                end += seen_in[b] != a
                seen_in[b] = a
            i = following[i]
        diagonal[a] = row[a]
        for entry in range(starts[a], end):
            values[entry] = row[columns[entry]]
            row[columns[entry]] = 0
        starts[a + 1] = end
    return starts, columns[:end], values[:end], diagonal

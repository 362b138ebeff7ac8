"""Σ-optimality (Ma, Garnett and Schneider 2013), with a weight on each node.

Given the labels, a field on the graph has the covariance C = ((1 + τ) D - W)⁻¹ on the other nodes.
Labeling node i lowers the variance of the weighted sum wᵀf by (Cw)ᵢ² / Cᵢᵢ. That is large for a
node that is central to much weight which no label reaches yet.
"""

import numpy as np
from scipy import linalg, sparse

from lapweave.methods.acquisitions._cells import CELLS, sample_nodes, voronoi_cells
from lapweave.methods.acquisitions._nodes import NodeGraph, Nodes
from lapweave.numerics.arrays import Array

LEAK = 0.005  # τ, with which a label's influence fades over a walk of 200 steps
# A tiny component also leaks this share of one node's edges. Otherwise its large variance would
# draw questions, and a citation graph has dozens of them.
COMPONENT_LEAK = 0.1
# A component with this share of the graph and no label may well be a class. It hardly leaks, and so
# comes first.
LARGE_COMPONENT, LEAST_LEAK = 0.01, 1e-6
CELLS_PER_CHOICE = 4
CHOICES_AT_ONCE = 500  # from one coarse graph, which bounds its dense matrix


def most_influential(nodes: Nodes, weights: Array, preference: Array) -> Array:
    """The rows to ask, given each node's positive weight, and a factor on its gain."""
    # With this factor, the field is that of the normalized Laplacian.
    w = weights * np.sqrt(nodes.graph.degrees)

    def choose(count: int) -> list[int]:
        is_labeled = nodes.is_labeled.copy()
        chosen: list[int] = []
        while (part := min(count - len(chosen), CHOICES_AT_ONCE)) > 0:
            is_open = nodes.is_open & ~is_labeled
            centers, cells = _coarsened(nodes.graph, w, is_labeled, is_open, part)
            C = _covariance(nodes.graph, cells, leaks(nodes.graph, is_labeled))
            best = _greedy(C, cells.T @ w, preference[centers], is_open[centers], part)
            chosen += centers[best].tolist()
            is_labeled[chosen] = True
        return chosen

    return nodes.ask(choose)


def _coarsened(
    graph: NodeGraph, w: Array, is_labeled: Array, is_open: Array, count: int
) -> tuple[Array, sparse.csr_array]:
    """Centers and their cells. If few nodes lack a label, each of them is a cell."""
    most = max(CELLS, CELLS_PER_CHOICE * count)
    centers = np.flatnonzero(~is_labeled)
    if len(centers) > most:
        centers = sample_nodes(w * is_open, most)
    return centers, voronoi_cells(graph, centers, np.flatnonzero(is_labeled))


def leaks(graph: NodeGraph, is_labeled: Array) -> Array:
    """Each node's τ."""
    volumes = np.bincount(graph.components, graph.degrees)[graph.components]
    is_large = volumes >= LARGE_COMPONENT * graph.degrees.sum()
    comes_first = is_large & graph.is_unreached(is_labeled)
    return np.where(comes_first, LEAST_LEAK, LEAK + COMPONENT_LEAK / volumes)


def _covariance(graph: NodeGraph, cells: sparse.csr_array, leak: Array) -> Array:
    """That of a field which is constant on each cell, and known outside the cells."""
    precision = sparse.diags_array((1 + leak) * graph.degrees) - graph.W
    return linalg.inv((cells.T @ (precision @ cells)).toarray(), assume_a="pos")


def _greedy(C: Array, w: Array, preference: Array, is_open: Array, count: int) -> list[int]:
    """Each choice counts as labeled for the next, by a rank-one update that needs no answer."""
    influence, variance, is_open = C @ w, C.diagonal().copy(), is_open.copy()
    updates = np.zeros((count, len(C)))  # the covariance is C - updatesᵀ updates
    chosen = []
    for step in range(count):
        places = np.flatnonzero(is_open)
        gains = preference[places] * influence[places] / np.sqrt(variance[places])
        best = int(places[gains.argmax()])
        column = C[best] - updates[:step, best] @ updates[:step]
        updates[step] = column = column / np.sqrt(column[best])
        influence -= column * (column @ w)
        variance -= column**2
        is_open[best] = False
        chosen.append(best)
    return chosen

"""Coarsening a graph to the cells around a sample of its nodes."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from lapweave.methods.acquisitions._nodes import NodeGraph
from lapweave.numerics.arrays import Array

CELLS = 1000  # more choose no better rows, and their dense matrix costs the cube


def sample_nodes(weights: Array, count: int) -> Array:
    """A fixed sample in proportion to the weights, without replacement, in ascending order."""
    nodes = np.flatnonzero(weights)
    keys = np.random.default_rng(0).exponential(size=len(weights))[nodes] / weights[nodes]
    return np.sort(nodes[np.argsort(keys, kind="stable")[:count]])


def voronoi_cells(graph: NodeGraph, centers: Array, rivals: Array) -> sparse.csr_array:
    """Nodes by centers, with a 1 for each node's nearest center.

    A node belongs to no cell if one of the `rivals` is nearer, or if no path leads to a center.
    """
    sources = np.r_[centers, rivals]
    nearest = dijkstra(graph.lengths, indices=sources, min_only=True, return_predecessors=True)[2]
    members = np.flatnonzero(np.isin(nearest, centers))
    places = members, np.searchsorted(centers, nearest[members])
    return sparse.csr_array((np.ones(len(members)), places), (len(nearest), len(centers)))

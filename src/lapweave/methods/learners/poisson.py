"""Poisson learning (Calder, Cook, Thorpe and Slepčev 2020)."""

from typing import Annotated

import numpy as np
from annotated_types import Ge, Le
from scipy import sparse

from lapweave._utils.caching import shared
from lapweave.core.graph import Graph
from lapweave.core.registry import learner
from lapweave.methods.learners._edges import edge_weights
from lapweave.numerics.arrays import Array, Labels
from lapweave.numerics.copies import Copies
from lapweave.numerics.solvers.solve import solve
from lapweave.numerics.solvers.system import Sources, System, lookup_for

# An edge this much weaker than the strongest would make scores too large for double precision.
NEGLIGIBLE = 1e-10


@learner("poisson", batched=True)
def poisson_learning(
    graph: Graph, Y: Labels, *, damping: Annotated[float, Ge(1e-9), Le(1e3)] = 0.1
) -> Array:
    """Treat labels as sources and sinks: solve (L + τD) u = q - mean(q).

    It stays informative at one or two labels per class. τ is `damping` times the share of points
    that are labeled. Without it, all of a cluster's net source must leave through the cluster's
    edges, and if those are weak, one class takes the cluster whatever its labels say. The
    authors' iteration avoids that by stopping early. Each connected component has its own mean;
    one whose labels are all of one class takes that class.
    """
    nodes = graph.nodes
    rates = damping * np.mean(nodes.sum(Y.T >= 0) > 0, axis=0)
    if np.ptp(rates) == 0:
        return _scores(_system(graph, rates[0]), nodes, Y, Y.max() + 1)
    F = np.empty((*Y.shape, Y.max() + 1))
    for rate in np.unique(rates):
        F[rates == rate] = _scores(_system(graph, rate), nodes, Y[rates == rate], F.shape[2])
    return F


def sources_and_shares(
    component: Array, nodes: Copies, Y: Labels, classes: int
) -> tuple[Sources, Array]:
    """The right-hand sides, and the shares of the labels: components by splits by classes."""
    points, splits = np.nonzero(Y.T >= 0)
    rows = nodes.index[points]
    Q = np.eye(classes)[Y[splits, points]]
    counts = np.zeros((component.max() + 1, len(Y), classes))
    np.add.at(counts, (component[rows], splits), Q)
    shares = counts / np.maximum(counts.sum(axis=2, keepdims=True), 1)
    # A node's source is the sum of its labeled copies' sources.
    lookup, labeled = lookup_for(rows, splits, (len(nodes), len(Y)))
    means = shares[component[rows], splits][labeled.first]
    sources = labeled.sum(Q) - labeled.counts[:, None] * means
    lookup[~sources.any(axis=1)[lookup]] = -1  # a component without sources needs no solving
    return Sources(lookup, sources), shares


def without_negligible_edges(W: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(W.multiply(abs(W) > NEGLIGIBLE))


def _scores(system: System, nodes: Copies, Y: Labels, classes: int) -> Array:
    component = system.component
    sources, shares = sources_and_shares(component, nodes, Y, classes)
    F = solve(system, sources).scores

    # A class with no label in a component cannot win there; a lone class takes all of it.
    partial = np.flatnonzero(((shares == 0) | (shares == 1)).any(axis=(1, 2))[component])
    local = shares[component[partial]]
    scores = np.where(local == 1, 1, F[partial])
    F[partial] = np.where(local > 0, scores, np.minimum(scores.min(axis=2, keepdims=True), 0))
    return nodes.spread(F).transpose(1, 0, 2)


@shared(keep=2)
def _system(graph: Graph, rate: float) -> System:
    """L + τD, in units of the strongest edge."""
    W = without_negligible_edges(edge_weights(graph, "poisson", signed=True))
    degree = W.sum(axis=1)
    # A point without edges has no source, so any positive diagonal gives it a score of zero.
    diagonal = np.where(degree > 0, (1 + rate) * degree, 1)
    return System(sparse.diags_array(diagonal, format="csr") - W, ridge=0.0)

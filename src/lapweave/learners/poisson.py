"""Poisson learning (Calder, Cook, Thorpe and Slepčev 2020)."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from lapweave.arrays import Array, Labels, one_hot
from lapweave.errors import InputError
from lapweave.graph import Graph
from lapweave.registry import learner
from lapweave.sharing import shared
from lapweave.solvers.direct import factorize_and_solve
from lapweave.solvers.iterative import NotConverged, solve_iteratively
from lapweave.solvers.system import Anchors, Sources, System
from lapweave.weights import laplacian

# An edge this much weaker than the strongest would swell the scores past double precision.
NEGLIGIBLE = 1e-10
ITERATIONS = 2000


@learner("poisson", batched=True)
def poisson_learning(graph: Graph, Y: Labels) -> Array:
    """Treat labels as sources and sinks: solve L u = q - mean(q), with Σ d_i u_i = 0.

    It stays informative at one or two labels per class. Each connected component is solved by
    itself; one whose labels are all of one class takes that class.
    """
    system, labels = _system(graph), np.ascontiguousarray(Y.T)
    degree, component = system.csr.diagonal(), system.component
    by_degree = system.members * degree
    degree_mean = sparse.csc_array(by_degree / np.maximum(by_degree.sum(axis=1), 1e-300)[:, None])

    def centered(F: Array) -> Array:
        means = (degree_mean @ F.reshape(len(F), -1)).reshape(-1, *F.shape[1:])
        F -= means[component] if len(means) > 1 else means
        return F

    rows, splits = np.nonzero(labels >= 0)
    Q, index = one_hot(labels[rows, splits]), np.full(labels.shape, -1, np.int32)
    counts = np.zeros((component.max() + 1, len(Y), Q.shape[1]))
    np.add.at(counts, (component[rows], splits), Q)
    shares = counts / np.maximum(counts.sum(axis=2, keepdims=True), 1)
    index[rows, splits] = np.arange(len(rows))
    F = _solve_grounded(system, Sources(index, Q - shares[component[rows], splits]), centered)

    # A class with no label in a component cannot win there; a lone class takes all of it.
    partial = np.flatnonzero(((shares == 0) | (shares == 1)).any(axis=(1, 2))[component])
    local = shares[component[partial]]
    scores = np.where(local == 1, 1, F[partial])
    F[partial] = np.where(local > 0, scores, np.minimum(scores.min(axis=2, keepdims=True), 0))
    return F.transpose(1, 0, 2)


def _solve_grounded(system: System, B: Sources, centered: Callable[[Array], Array]) -> Array:
    """The sources sum to zero, so holding one point of each component at zero changes no more."""
    degree, grounded = system.csr.diagonal(), np.zeros(B.lookup.shape, bool)
    hubs = np.argsort(-degree, kind="stable")
    grounded[hubs[np.unique(system.component[hubs], return_index=True)[1]]] = True
    anchors = Anchors(grounded, float(degree.max()) or 1.0)
    try:
        return solve_iteratively(system, anchors, B, ITERATIONS, centered)
    except NotConverged:
        columns = np.hstack([B.of(slice(None), split) for split in range(B.lookup.shape[1])])
        F = factorize_and_solve(system.csr, system.weights(anchors, 0), columns)
        return centered(F.reshape(*grounded.shape, -1))


@shared()
def _system(graph: Graph) -> System:
    L = sparse.csr_array(graph.L)
    if np.abs(L.sum(axis=1)).max() > 1e-8 * L.diagonal().max():
        raise InputError("poisson needs a matrix whose rows sum to zero, such as lap or tcpa")
    W = sparse.diags_array(L.diagonal()) - L
    return System(laplacian(W.multiply(abs(W) > NEGLIGIBLE * abs(W).max()).tocsr()), leak=0.0)

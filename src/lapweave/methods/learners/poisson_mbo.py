"""Poisson MBO (Calder, Cook, Thorpe and Slepčev 2020).

MBO is the scheme of Merriman, Bence and Osher, which shortens the boundaries between classes by
diffusing the labels and thresholding them, in turns.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from lapweave._utils.caching import shared
from lapweave.core.class_sizes import ClassSizes, class_shares
from lapweave.core.graph import Graph
from lapweave.core.options import Count
from lapweave.core.registry import learner
from lapweave.methods.learners._edges import edge_weights
from lapweave.methods.learners.poisson import (
    poisson_learning,
    sources_and_shares,
    without_negligible_edges,
)
from lapweave.numerics.arrays import Array, Labels
from lapweave.numerics.class_factors import class_factors, reweighted
from lapweave.numerics.products import Recurrence
from lapweave.numerics.thresholding import threshold_to_sizes
from lapweave.numerics.weights import laplacian

LOWEST_SCORE = 1e-6  # of a reached point, since zeros mean unreached


@learner("poisson_mbo", batched=True, takes_class_sizes=True)
def poisson_mbo(
    graph: Graph,
    Y: Labels,
    *,
    class_sizes: ClassSizes = "labels",
    rounds: Count = 20,
    diffusion_steps: Count = 40,
) -> Array:
    """Refine Poisson learning's classes into a short graph cut, with classes of given sizes.

    Each round diffuses the one-hot classes by U ← U - (LU - B)/max degree, where B is Poisson's
    source. It then gives each point its best class, under a factor for each class that is adjusted
    until the classes have their sizes. `class_sizes` is `labels` for the shares of the labels,
    `equal`, a list of numbers, or in a benchmark `oracle` for the true sizes.
    """
    nodes, classes = graph.nodes, Y.max() + 1
    diffusion, time_step, component = _diffusion(graph)
    sources, label_shares = sources_and_shares(component, nodes, Y, classes)
    B = np.stack([time_step * sources.of(slice(None), split) for split in range(len(Y))], axis=1)
    labels = nodes.once(poisson_learning(graph, Y).argmax(axis=2).T)
    thresholds = [
        _Threshold(
            label_shares[:, split] > 0, component, nodes.counts, class_shares(class_sizes, y)
        )
        for split, y in enumerate(Y)
    ]
    active = np.arange(len(Y))
    for _ in range(rounds):
        before = labels[:, active]
        U = np.eye(classes, dtype=np.float32)[before].reshape(len(nodes), -1)
        U = diffusion.run(U, B[:, active].reshape(U.shape), diffusion_steps)
        for split, scores in zip(active, np.hsplit(U, len(active)), strict=True):
            thresholds[split].update(labels[:, split], scores)
        # A split that a round left unchanged has converged.
        active = active[(labels[:, active] != before).any(axis=0)]
        if not len(active):
            break
    return np.array([nodes.spread(threshold.final_scores()) for threshold in thresholds])


class _Threshold:
    """One split's thresholding. A class can win only in the components that have its label."""

    def __init__(self, has_label: Array, component: Array, counts: Array, shares: Array) -> None:
        reached = has_label.sum(axis=1) > 0
        self.rows = np.flatnonzero(reached[component])
        self.allowed = np.ascontiguousarray(has_label[component].T)
        self.counts = counts[self.rows]
        self.shares = _attainable(
            shares, has_label[reached], np.bincount(component, counts)[reached]
        )
        self.factors = np.ones(len(shares))
        self.scores = np.empty(0)  # classes by reached nodes, from the latest round

    def update(self, labels: Array, U: Array) -> None:
        """Set the reached nodes' labels in place, from the diffused scores U."""
        scores = U[self.rows].T.copy()
        scores -= scores.min() - np.float32(LOWEST_SCORE)
        scores[~self.allowed[:, self.rows]] = -1
        labels[self.rows] = threshold_to_sizes(scores, self.counts, self.shares, self.factors)
        self.scores = scores

    def final_scores(self) -> Array:
        """The last scores times the classes' factors, and zero where a class cannot win."""
        F = np.zeros(self.allowed.T.shape)
        F[self.rows] = np.maximum(self.scores.T, 0) * self.factors.astype(np.float32)
        return F


def _attainable(shares: Array, has_label: Array, sizes: Array) -> Array:
    """The nearest shares that components of these sizes allow, each split among its own classes."""
    P = has_label.astype(float)
    return sizes @ reweighted(P, class_factors(P, shares, sizes)) / sizes.sum()


@shared()
def _diffusion(graph: Graph) -> tuple[Recurrence, float, Array]:
    """The step U ← U - LU/max degree, the factor 1/max degree, and each node's component."""
    W = without_negligible_edges(edge_weights(graph, "poisson_mbo"))
    time_step = 1 / (W.sum(axis=1).max() or 1)
    step = sparse.eye_array(W.shape[0], format="csr") - time_step * laplacian(W)
    # Thresholds magnify rounding, so it must not follow the rows' order.
    diffusion = Recurrence.of(step, graph.nodes.once(graph.points.ranks))
    return diffusion, time_step, csgraph.connected_components(W)[1]

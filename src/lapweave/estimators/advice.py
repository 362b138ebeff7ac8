"""What to do next: which labels to check, and which rows to label."""

import numpy as np
from scipy import sparse, special
from scipy.sparse.csgraph import connected_components

from lapweave._utils.caching import shared
from lapweave.core.points import Points
from lapweave.numerics.arrays import Array, Labels

SIGNIFICANCE = 0.05


def unreached(points: Points, y: Labels) -> Array:
    """The rows that no chain of neighbors joins to a labeled one. Duplicates count as one row."""
    component = connected_components(_adjacency(points), directed=False)[1][points.copies.index]
    return ~np.isin(component, component[y >= 0])


def suspects(points: Points, y: Labels, held_out: Array) -> dict[int, int]:
    """The rows whose labels look wrong, worst first, each with its likelier class.

    `held_out` has each labeled row's class probabilities, as predicted without its own label.
    """
    rows = np.flatnonzero(y >= 0)
    labels = y[rows]
    counts = np.bincount(labels)
    best = held_out.argmax(axis=1)
    judged = counts[labels] > 1  # a class's only label cannot be predicted from the others
    if not _is_credible(best[judged], labels[judged]):
        return {}
    own = held_out[np.arange(len(rows)), labels]
    top = held_out.max(axis=1)
    # A rare class gets low probabilities anyway, so its labels need more evidence against them.
    rarity = np.maximum(counts[best] / counts[labels], 1)
    doubted = judged & (top > 0.5) & (own < top / np.maximum(3, 2 * rarity))
    worst_first = np.lexsort((points.copies.index[rows], own))
    return {int(rows[i]): int(best[i]) for i in worst_first if doubted[i]}


def worth_labeling(points: Points, y: Labels, confidence: Array, count: int) -> list[int]:
    """Unlabeled rows to label next, by uncertainty sampling that is weighted by density.

    A row's gain is its uncertainty, times the uncertainty of the rows that it would help. Each
    choice lowers the gains within two edges of it, which spreads the choices out. No two chosen
    rows are duplicates, and duplicates of labeled rows come last.
    """
    A = _adjacency(points)
    unlabeled = np.flatnonzero(y < 0)
    index = points.copies.index[unlabeled]
    nodes, first, counts = np.unique(index, return_index=True, return_counts=True)
    rows = unlabeled[first]
    is_new = counts == points.copies.counts[nodes]  # no duplicate of the row has a label
    uncertainty = (1 - confidence + unreached(points, y))[rows]
    gain = uncertainty * (counts + A[nodes][:, nodes] @ (counts * uncertainty))
    chosen = []
    for _ in range(min(count, len(rows))):
        best = np.where(is_new | ~is_new.any(), gain, -np.inf).argmax()
        chosen.append(int(rows[best]))
        near = A[[nodes[best]]]
        gain[np.isin(nodes, (near + near @ A).indices)] /= 10
        gain[best] = -np.inf
        is_new[best] = False
    return chosen


def _is_credible(predicted: Labels, labels: Labels) -> bool:
    """Whether most predictions are right, and more than luck explains, by a binomial test."""
    if 2 * (right := np.sum(predicted == labels)) <= len(labels):
        return False
    chance = np.bincount(predicted, minlength=labels.max() + 1)[labels].mean() / len(labels)
    return bool(special.bdtrc(right - 1, len(labels), chance) < SIGNIFICANCE)


@shared()
def _adjacency(points: Points) -> sparse.csr_array:
    """Which of the distinct rows are neighbors."""
    points = points.distinct
    if points.edges is not None:
        return points.edges.sign()
    if len(points) == 1:
        return sparse.csr_array((1, 1))
    neighbors = points.nearest(None)
    A = neighbors.edges(np.ones(neighbors.indices.shape))
    return A.maximum(A.T)

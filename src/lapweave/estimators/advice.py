"""What to do next: which labels to check, and which rows to label."""

import numpy as np
from scipy import sparse, special
from scipy.sparse.csgraph import connected_components

from lapweave._utils.caching import shared
from lapweave.core.graph import Points
from lapweave.numerics.arrays import Array, Labels

SIGNIFICANCE = 0.05


def unreached(points: Points, y: Labels) -> Array:
    """The rows that no chain of neighbors joins to a labeled one. Copies count as one row."""
    component = connected_components(_adjacency(points), directed=False)[1][points.copies.index]
    return ~np.isin(component, component[y >= 0])


def suspects(points: Points, y: Labels, held_out: Array) -> dict[int, int]:
    """The labeled rows that the other labels firmly contradict, and the class they suggest."""
    rows, best = np.flatnonzero(y >= 0), held_out.argmax(axis=1)
    labels, counts = y[rows], np.bincount(y[rows])
    judged = counts[labels] > 1  # a class's only label has no other to vouch for it
    if not _is_credible(best[judged], labels[judged]):
        return {}
    own, top = held_out[np.arange(len(rows)), labels], held_out.max(axis=1)
    # That a class is rare is no evidence against a label of it.
    rarity = np.maximum(counts[best] / counts[labels], 1)
    doubted = judged & (top > 0.5) & (own < top / np.maximum(3, 2 * rarity))
    worst_first = np.lexsort((points.copies.index[rows], own))
    return {int(rows[i]): int(best[i]) for i in worst_first if doubted[i]}


def worth_labeling(points: Points, y: Labels, confidence: Array, count: int) -> list[int]:
    """Rows in doubtful neighborhoods, spread out so that no two would settle the same doubt.

    No two are copies, and copies of labeled rows come last.
    """
    A, copies, unlabeled = _adjacency(points), points.copies, np.flatnonzero(y < 0)
    askable, first, waiting = np.unique(
        copies.index[unlabeled], return_index=True, return_counts=True
    )
    rows, is_new = unlabeled[first], waiting == copies.counts[askable]
    doubt = (1 - confidence + unreached(points, y))[rows]
    gain = doubt * (waiting + A[askable][:, askable] @ (waiting * doubt))
    chosen = []
    for _ in range(min(count, len(rows))):
        best = np.where(is_new | ~is_new.any(), gain, -np.inf).argmax()
        chosen.append(int(rows[best]))
        near = A[[askable[best]]]
        gain[np.isin(askable, (near + near @ A).indices)] /= 10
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

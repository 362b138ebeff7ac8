"""What to do next: which labels to check, and which rows to label."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from lapweave.arrays import Array, Labels
from lapweave.graph import Points
from lapweave.sharing import shared


def unreached(points: Points, y: Labels) -> Array:
    """The rows that no chain of neighbors joins to a labeled one."""
    _, component = connected_components(_adjacency(points), directed=False)
    return ~np.isin(component, component[y >= 0])


def suspects(y: Labels, held_out: Array) -> dict[int, int]:
    """The labeled rows that the other labels firmly contradict, and the class they suggest."""
    rows, best = np.flatnonzero(y >= 0), held_out.argmax(axis=1)
    own, top = held_out[np.arange(len(rows)), y[rows]], held_out.max(axis=1)
    # Without its label, a class's only labeled row has nothing to vouch for it.
    doubted = (top > 0.5) & (own < top / 3) & (np.bincount(y[rows])[y[rows]] > 1)
    return {int(rows[i]): int(best[i]) for i in np.argsort(own, kind="stable") if doubted[i]}


def worth_labeling(points: Points, y: Labels, confidence: Array, count: int) -> list[int]:
    """Rows in doubtful neighborhoods, spread out so that no two would settle the same doubt."""
    A = _adjacency(points)
    doubt = np.where(y >= 0, 0, 1 - confidence + unreached(points, y))
    gain, chosen = np.where(y >= 0, -np.inf, doubt * (1 + A @ doubt)), list[int]()
    for _ in range(min(count, int(np.sum(y < 0)))):
        chosen.append(int(gain.argmax()))
        near = A[chosen[-1:]]
        gain[(near + near @ A).indices] /= 10
        gain[chosen[-1]] = -np.inf
    return chosen


@shared()
def _adjacency(points: Points) -> sparse.csr_array:
    if points.edges is not None:
        return points.edges.sign()
    neighbors = points.nearest(None)
    A = neighbors.edges(np.ones(neighbors.indices.shape))
    return A.maximum(A.T)

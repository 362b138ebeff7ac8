"""Approximate nearest neighbors by an inverted file (Jégou, Douze and Schmid 2011).

The points are clustered by k-means, and each is compared only with those in its nearest clusters.
The number of clusters to probe is chosen so that a sample finds 99% of its true neighbors.
"""

import numpy as np

from lapweave._utils.progress import progress
from lapweave.numerics.arrays import Array, blocks, indicator
from lapweave.numerics.neighbors.exact import exact_neighbors, ranked
from lapweave.numerics.neighbors.shortlist import Bounds, Shortlists, offer, shortlist

CLUSTER_SIZE = 256
RECALL = 0.99
SAMPLE = 1000
ROUTED_FROM = 1000  # centers
CENTERS_PER_REGION = 16
ROWS_PER_SCOUT = 20
SLACK = 2  # a bound this far below the true distance is mostly rounding error


def approximate_neighbors(X: Array, k: int) -> tuple[Array, Array]:
    """The indices and squared distances of each row's neighbors. The rows must all differ."""
    if len(X) < 4 * CLUSTER_SIZE:
        return exact_neighbors(X, k)
    rng = np.random.default_rng(0)
    centers = _k_means(X, rng)
    probes = _probes_needed(X, k, centers, rng)
    if probes > len(centers) // 4:  # no structure to exploit
        return exact_neighbors(X, k)

    clusters = _routed(X, centers, probes)
    order = np.argsort(clusters[:, 0], kind="stable")
    X = X[order]
    starts = np.searchsorted(clusters[order, 0], np.arange(len(centers) + 1))
    probing = indicator(clusters[order], len(centers), bool).tocsc()
    bounds = Bounds(X, X)
    lists = Shortlists.empty(len(X), k + 3)
    for c in progress(range(len(centers)), "neighbors"):
        rows = probing.indices[probing.indptr[c] : probing.indptr[c + 1]].astype(np.intp)
        for part in blocks(len(rows), 16 * (starts[c + 1] - starts[c])):
            tile = bounds.tile(rows[part], slice(starts[c], starts[c + 1]))
            offer(lists, tile, rows[part], int(starts[c]), False)

    indices, distances = ranked(X, X, order, lists.indices, np.arange(len(X)), k)
    # A row's clusters may hold too few points, or single precision may fail to rank them.
    unproven = np.isinf(lists.worst) | (distances[:, -1] > SLACK * bounds.floor(lists.worst))
    if len(rows := np.flatnonzero(unproven)):
        candidates = exact_neighbors(X, k + 1, X[rows], order)[0].astype(np.int32)
        indices[rows], distances[rows] = ranked(X[rows], X, order, candidates, rows, k)
    back = np.argsort(order)
    return order[indices[back]], distances[back]


def _k_means(X: Array, rng: np.random.Generator) -> Array:
    count = max(1, len(X) // CLUSTER_SIZE)
    sample = X[rng.choice(len(X), min(len(X), 40 * count), replace=False)]
    centers = sample[:count]
    for _ in range(5):
        assigned = indicator(_nearest_centers(sample, centers, 1), len(centers), bool).T
        sizes = assigned.sum(axis=1)
        centers = (assigned @ sample)[sizes > 0] / sizes[sizes > 0, None]
    return centers


def _nearest_centers(X: Array, centers: Array, count: int) -> Array:
    parts = blocks(len(X), X.shape[1] // 4 + count // 4)
    return np.concatenate([shortlist(X[part], centers, count)[0] for part in parts])


def _routed(X: Array, centers: Array, count: int) -> Array:
    """Nearly `_nearest_centers`, whose cost grows with the square of the number of rows.

    The rows are divided into regions. A sample of each region is compared with all the centers,
    and the whole region only with those that came close to some row of that sample.
    """
    if len(centers) < ROUTED_FROM:
        return _nearest_centers(X, centers, count)
    region = _nearest_centers(X, centers[::CENTERS_PER_REGION], 1)[:, 0]
    members = np.split(np.argsort(region, kind="stable"), np.cumsum(np.bincount(region))[:-1])
    scouts = np.concatenate([rows[::ROWS_PER_SCOUT] for rows in members])
    close = _nearest_centers(X[scouts], centers, min(2 * count + 8, len(centers)))
    nearest = np.empty((len(X), count), np.int32)
    for number, rows in enumerate(members):
        if len(rows):
            candidates = np.unique(close[region[scouts] == number])
            nearest[rows] = candidates[_nearest_centers(X[rows], centers[candidates], count)]
    return nearest


def _probes_needed(X: Array, k: int, centers: Array, rng: np.random.Generator) -> int:
    sample = X[rng.choice(len(X), min(SAMPLE, len(X)), replace=False)]
    true = exact_neighbors(X, k + 1, sample)[0][:, 1:]
    clusters = _nearest_centers(X[true.ravel()], centers, 1).reshape(true.shape)
    rank = Bounds(sample, centers).tile(slice(None), slice(None)).argsort(axis=1).argsort(axis=1)
    return 1 + int(np.quantile(np.take_along_axis(rank, clusters, 1), RECALL, method="higher"))

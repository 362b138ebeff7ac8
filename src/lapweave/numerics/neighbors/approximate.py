"""Approximate nearest neighbors: look only in the k-means cells nearest to each point."""

import numpy as np
from scipy import sparse

from lapweave._utils.progress import progress
from lapweave.numerics.arrays import Array, blocks
from lapweave.numerics.copies import Copies
from lapweave.numerics.neighbors.exact import among_distinct, exact_neighbors, ranked
from lapweave.numerics.neighbors.shortlist import Bounds, Shortlists, shortlist

CELL_SIZE = 256
RECALL = 0.99
SAMPLE = 1000
SLACK = 2  # a bound this far below the true distance is mostly rounding error


def approximate_neighbors(X: Array, k: int) -> tuple[Array, Array]:
    """Search as many cells as it takes to find 99% of a sample's true neighbors."""
    # In the order of their content, the rows give the same samples however the file is sorted.
    copies = Copies.of(X)
    found = _in_cells(X[copies.first], min(k, len(copies) - 1))
    return copies.neighbors_of_rows(*found, k)


def _in_cells(X: Array, k: int) -> tuple[Array, Array]:
    if len(X) < 4 * CELL_SIZE:
        return among_distinct(X, np.arange(len(X)), k)
    rng = np.random.default_rng(0)
    centers = _centers(X, rng)
    probes = _probes_needed(X, k, centers, rng)
    if probes > len(centers) // 4:  # no structure to exploit
        return among_distinct(X, np.arange(len(X)), k)

    cells = _nearest_cells(X, centers, probes)
    order = np.argsort(cells[:, 0], kind="stable")
    X, starts = X[order], np.searchsorted(cells[order, 0], np.arange(len(centers) + 1))
    visitors = _membership(cells[order], len(centers)).tocsc()
    bounds, lists = Bounds(X, X), Shortlists(len(X), k + 3)
    for c in progress(range(len(centers)), "neighbors"):
        rows = visitors.indices[visitors.indptr[c] : visitors.indptr[c + 1]].astype(np.intp)
        for part in blocks(len(rows), 16 * (starts[c + 1] - starts[c])):
            tile = bounds.tile(rows[part], slice(starts[c], starts[c + 1]))
            lists.offer(tile, rows[part], int(starts[c]))

    indices, distances = ranked(X, X, order, lists.indices, np.arange(len(X)), k)
    # A row's cells can hold too few points, or single precision can be too coarse to rank them.
    doubtful = np.isinf(lists.worst) | (distances[:, -1] > SLACK * bounds.floor(lists.worst))
    if len(rows := np.flatnonzero(doubtful)):
        candidates = among_distinct(X, order, k + 1, X[rows])[0].astype(np.int32)
        indices[rows], distances[rows] = ranked(X[rows], X, order, candidates, rows, k)
    back = np.argsort(order)
    return order[indices[back]], distances[back]


def _centers(X: Array, rng: np.random.Generator) -> Array:
    count = max(1, len(X) // CELL_SIZE)
    sample = X[rng.choice(len(X), min(len(X), 40 * count), replace=False)]
    centers = sample[:count]
    for _ in range(5):
        members = _membership(_nearest_cells(sample, centers, 1), len(centers)).T
        sizes = members.sum(axis=1)
        centers = (members @ sample)[sizes > 0] / sizes[sizes > 0, None]
    return centers


def _nearest_cells(X: Array, centers: Array, count: int) -> Array:
    parts = blocks(len(X), X.shape[1] // 4 + count // 4)
    return np.concatenate([shortlist(X[part], centers, count)[0] for part in parts])


def _membership(cells: Array, count: int) -> sparse.csr_array:
    starts = np.arange(0, cells.size + 1, cells.shape[1])
    return sparse.csr_array((np.ones(cells.size, bool), cells.ravel(), starts), (len(cells), count))


def _probes_needed(X: Array, k: int, centers: Array, rng: np.random.Generator) -> int:
    sample = X[rng.choice(len(X), min(SAMPLE, len(X)), replace=False)]
    true = exact_neighbors(X, k + 1, sample)[0][:, 1:]
    homes = _nearest_cells(X[true.ravel()], centers, 1).reshape(true.shape)
    rank = Bounds(sample, centers).tile(slice(None), slice(None)).argsort(axis=1).argsort(axis=1)
    return 1 + int(np.quantile(np.take_along_axis(rank, homes, 1), RECALL, method="higher"))

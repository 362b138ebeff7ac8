"""Extremely randomized trees (Geurts, Ernst and Wehenkel 2006), as plain arrays.

On a few hundred labels, scikit-learn spends far longer on setting up each tree than on growing it.
"""

from dataclasses import dataclass

import numpy as np

from lapweave.numerics.arrays import Array, Features, Labels, dense
from lapweave.numerics.compiling import compiled, inlined

ROWS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Trees:
    """The nodes of all trees in one list. Calling it gives each row's share of votes by class."""

    roots: Array
    skips: Array  # from a node to its left child, which the right one follows; 0 for a leaf
    columns: Array  # the column that a node tests; a leaf's class, or c plus its row of `mixed`
    thresholds: Array
    mixed: Array  # a row of class shares for each leaf that holds copies with different labels

    @classmethod
    def grow(cls, X: Array, y: Labels, classes: int, count: int, seed: int) -> "Trees":
        """Split until a leaf has one class, by the best of √d random cuts at each node."""
        columns = np.ascontiguousarray(X.T, np.float32)
        tries = max(1, int(np.sqrt(len(columns))))
        return cls(*_grow(columns, y.astype(np.int32), classes, count, tries, seed))

    @classmethod
    def joined(cls, groups: list["Trees"]) -> "Trees":
        classes = groups[0].mixed.shape[1]
        roots, columns, nodes, mixed = [], [], 0, 0
        for trees in groups:
            is_mixed = (trees.skips == 0) & (trees.columns >= classes)
            roots.append(trees.roots + nodes)
            columns.append(np.where(is_mixed, trees.columns + mixed, trees.columns))
            nodes, mixed = nodes + len(trees.skips), mixed + len(trees.mixed)
        return cls(
            np.concatenate(roots),
            np.concatenate([trees.skips for trees in groups]),
            np.concatenate(columns),
            np.concatenate([trees.thresholds for trees in groups]),
            np.concatenate([trees.mixed for trees in groups]),
        )

    def __call__(self, X: Features) -> Array:
        with np.errstate(over="ignore"):  # an infinite value still takes the right branch
            X = np.require(dense(X), np.float32, ["C", "W"])
        # Unsigned skips lead only forward, so that every descent ends.
        skips = self.skips.astype(np.uint32, copy=False)
        total = _vote(X, self.roots, skips, self.columns, self.thresholds, self.mixed)
        return total / len(self.roots)


@compiled()
def _grow(
    X: Array, y: Labels, classes: int, count: int, tries: int, seed: int
) -> tuple[Array, Array, Array, Array, Array]:
    """X is columns by rows."""
    np.random.seed(seed)
    size = 2 * len(y) * count
    roots, skips = np.empty(count, np.uint32), np.zeros(size, np.uint32)
    columns, thresholds = np.empty(size, np.uint32), np.zeros(size, np.float32)
    starts, stops = np.empty(size, np.int32), np.empty(size, np.int32)
    rows, shuffled = np.arange(len(y)), np.arange(len(X))
    totals, left = np.zeros(classes), np.zeros(classes)
    mixed = [totals][:0]  # an empty list, whose type numba can infer
    node = end = 0
    for tree in range(count):
        roots[tree], starts[end], stops[end] = end, 0, len(y)
        end += 1
        while node < end:
            own = rows[starts[node] : stops[node]]
            totals[:] = 0
            for row in own:
                totals[y[row]] += 1
            is_pure = totals[y[own[0]]] == len(own)
            column, threshold = (
                (-1, 0.0) if is_pure else _best_cut(X, y, own, totals, left, shuffled, tries)
            )
            if column >= 0:
                middle = starts[node] + _partition(own, X[column], threshold)
                skips[node], columns[node], thresholds[node] = end - node, column, threshold
                starts[end], stops[end] = starts[node], middle
                starts[end + 1], stops[end + 1] = middle, stops[node]
                end += 2
            elif is_pure:
                columns[node] = y[own[0]]
            else:  # copies of a row, with different labels
                columns[node] = classes + len(mixed)
                mixed.append(totals / len(own))
            node += 1
    votes = np.empty((len(mixed), classes))
    for i in range(len(mixed)):
        for c in range(classes):
            votes[i, c] = mixed[i][c]
    return roots, skips[:end].copy(), columns[:end].copy(), thresholds[:end].copy(), votes


@inlined
def _best_cut(
    X: Array, y: Labels, rows: Array, totals: Array, left: Array, shuffled: Array, tries: int
) -> tuple[int, float]:
    """The column and threshold of least Gini impurity, or column -1 if the rows are all equal."""
    best, best_column, best_threshold = -1.0, -1, 0.0
    for i in range(len(X)):
        j = i + int(np.random.random() * (len(X) - i))
        shuffled[i], shuffled[j] = shuffled[j], shuffled[i]
        values = X[shuffled[i]]
        low = high = values[rows[0]]
        for row in rows:
            low, high = min(low, values[row]), max(high, values[row])
        threshold = float(np.float32(low + np.random.random() * (high - low)))
        if threshold < high:
            left[:] = 0
            size = 0
            for row in rows:
                left[y[row]] += values[row] <= threshold
                size += values[row] <= threshold
            on_left, on_right = 0.0, 0.0  # whole numbers, so the classes' order cannot round them
            for c in range(len(left)):
                on_left += left[c] ** 2
                on_right += (totals[c] - left[c]) ** 2
            purity = on_left / size + on_right / (len(rows) - size)
            if purity > best:
                best, best_column, best_threshold = purity, shuffled[i], threshold
            tries -= 1
            if tries == 0:
                break
    return best_column, best_threshold


@inlined
def _partition(rows: Array, values: Array, threshold: float) -> int:
    """Move the rows whose values are at most the threshold to the front, and count them."""
    count = 0
    for i in range(len(rows)):
        row = rows[i]
        rows[i], rows[count] = rows[count], row
        count += values[row] <= threshold
    return count


@compiled(boundscheck=True)  # the trees may come from a file
def _vote(
    X: Array, roots: Array, skips: Array, columns: Array, thresholds: Array, mixed: Array
) -> Array:
    """Rows descend a tree side by side, so that the processor need not guess their branches."""
    total = np.zeros((len(X), mixed.shape[1]), np.float32)
    nodes, pending = np.empty(ROWS_AT_ONCE, np.uint64), np.empty(ROWS_AT_ONCE, np.uint64)
    for start in range(0, len(X), ROWS_AT_ONCE):
        rows, sums = X[start : start + ROWS_AT_ONCE], total[start : start + ROWS_AT_ONCE]
        for root in roots:
            for i in range(len(rows)):
                nodes[i], pending[i] = root, i
            count = len(rows) if skips[root] else 0
            while count:
                kept = 0
                for row in pending[:count]:
                    node = nodes[row]
                    is_right = rows[row, columns[node]] > thresholds[node]
                    nodes[row] = node + skips[node] + np.uint64(is_right)
                    pending[kept] = row
                    kept += skips[nodes[row]] != 0
                count = kept
            for i in range(len(rows)):
                leaf = columns[nodes[i]]
                if leaf < mixed.shape[1]:
                    sums[i, leaf] += 1
                else:
                    for c in range(mixed.shape[1]):
                        sums[i, c] += mixed[leaf - mixed.shape[1], c]
    return total

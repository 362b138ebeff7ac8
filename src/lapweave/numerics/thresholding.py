"""Giving each point the class of its highest score, so that the classes have given sizes."""

import numpy as np

from lapweave.numerics.arrays import Array
from lapweave.numerics.compiling import compiled

# The step, the tolerance on a class's share and the limit are those of Poisson MBO's authors.
STEP = 0.1
TOLERANCE = 1e-3
ITERATIONS = 10_000
SMALLEST_STEP = 1e-4


@compiled(nogil=True)
def threshold_to_sizes(scores: Array, counts: Array, shares: Array, factors: Array) -> Array:
    """Adjust `factors` in place until the largest of factor times score gives classes their shares.

    `scores` is classes by points, in single precision; a negative one never wins. Point i stands
    for `counts[i]` points. The result is each point's class. Where copies or ties make the shares
    impossible, the factors swing around the best ones in ever smaller steps.
    """
    labels, best = np.empty(len(counts), np.int32), np.empty(len(counts), np.float32)
    total = counts.sum()
    tolerance = max(TOLERANCE, 0.5 / total)
    step, excess = STEP, np.zeros(len(shares))
    for iteration in range(ITERATIONS + 1):
        _choose(scores, factors, labels, best)
        previous, excess = excess, _sizes(labels, counts, len(shares)) / total - shares
        if np.abs(excess).max() <= tolerance or step < SMALLEST_STEP or iteration == ITERATIONS:
            break
        if np.sum(excess * previous) < 0:
            step /= 2
        factors[:] = np.maximum(factors - step * excess, factors * (1 - step))
        factors /= factors.mean()
    return labels


@compiled(nogil=True)
def _choose(scores: Array, factors: Array, labels: Array, best: Array) -> None:
    """Class by class, so that the loop over the points is done in SIMD vectors."""
    labels[:], best[:] = 0, -1
    for label in range(len(scores)):
        row, factor = scores[label], np.float32(factors[label])
        for i in range(len(row)):
            score = row[i] * factor
            labels[i] = np.int32(label) if score > best[i] else labels[i]
            best[i] = max(score, best[i])


@compiled(nogil=True)
def _sizes(labels: Array, counts: Array, classes: int) -> Array:
    sizes = np.zeros(classes, np.int64)
    for i in range(len(labels)):
        sizes[np.uint32(labels[i])] += counts[i]
    return sizes

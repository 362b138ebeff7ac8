"""The support vector machine, by sequential minimal optimization (Fan, Chen and Lin 2005)."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from lapweave.core.fit import Fit
from lapweave.core.graph import Graph
from lapweave.methods.learners._deformed_kernel import cross_validate, fit_loss, kernel_learner
from lapweave.numerics.arrays import Array, Labels
from lapweave.numerics.compiling import compiled


def hinge_path(
    K: Array, T: Array, ridges: Sequence[float], tolerance: float = 1e-3, sweeps: int = 100
) -> Iterator[tuple[Array, Array, bool]]:
    # Centering changes only the intercept, and avoids cancellation.
    means = K.mean(axis=0)
    K = K - means - means[:, None] + means.mean()
    signs = np.ascontiguousarray(T.T)
    A, b = np.zeros_like(signs), np.zeros(len(signs))
    previous = np.inf
    for ridge in ridges:
        C = 1 / (2 * ridge)
        # Warm start: scale the weights with C. If none is at its bound, they are still optimal.
        bounded = np.abs(A).max(axis=1) >= previous
        old = A[bounded]
        A[bounded] = np.where(np.abs(old) >= previous, np.sign(old) * C, old * (C / previous))
        # With a small C the scores hardly vary, so ranking them needs a smaller tolerance.
        gap = max(tolerance * min(1, C * K.diagonal().mean()), 1e-13)
        converged = _optimize(K, signs, C, A, signs - A @ K, b, gap, sweeps * (len(K) + 100))
        yield A.T.copy(), b - A @ means, converged
        previous = C


@kernel_learner("svm", validate=partial(cross_validate, hinge_path))
def support_vector_machine(graph: Graph, y: Labels, **options: Any) -> Fit:
    """Fit a kernel expansion with the hinge loss and a free intercept. It predicts new points."""
    return fit_loss(partial(hinge_path, tolerance=1e-7, sweeps=10_000), graph, y, options)


@compiled(error_model="numpy")
def _optimize(
    K: Array, signs: Array, C: float, A: Array, G: Array, b: Array, gap: float, budget: int
) -> bool:
    """Improve each class's signed weights in place. G holds the targets minus the scores."""
    n, diagonal = len(K), np.diag(K).copy()
    floor = 1e-14 * diagonal.max() + 1e-300
    gain, rising, falling = np.empty(n), np.empty(n), np.empty(n)
    for c in range(len(A)):
        a, g = A[c], G[c]
        low, high = np.minimum(signs[c] * C, 0), np.maximum(signs[c] * C, 0)
        for t in range(n):  # infinities at the bounds keep the loops below free of branches
            rising[t] = 0 if a[t] < high[t] else -np.inf
            falling[t] = 0 if a[t] > low[t] else np.inf
        for _ in range(budget):
            for t in range(n):
                gain[t] = g[t] + rising[t]
            i = _largest(gain)
            top, row = g[i] + rising[i], K[i]
            settled = True
            for t in range(n):
                slope = max(top - g[t] - falling[t], 0.0)
                settled &= slope < gap
                gain[t] = slope * slope / max(diagonal[i] + diagonal[t] - 2 * row[t], floor)
            if settled:
                break
            j = _largest(gain)
            curvature = max(diagonal[i] + diagonal[j] - 2 * row[j], floor)
            room_i, room_j = high[i] - a[i], a[j] - low[j]
            step = min((top - g[j]) / curvature, room_i, room_j)
            a[i] = high[i] if step == room_i else a[i] + step
            a[j] = low[j] if step == room_j else a[j] - step
            for t in (i, j):
                rising[t] = 0 if a[t] < high[t] else -np.inf
                falling[t] = 0 if a[t] > low[t] else np.inf
            for t in range(n):
                g[t] -= step * (row[t] - K[j, t])
        else:
            return False
        upper, lower = np.max(g + rising), np.min(g + falling)
        b[c] = lower if np.isinf(upper) else upper if np.isinf(lower) else (upper + lower) / 2
    return True


@compiled(inline="always")
def _largest(values: Array) -> int:
    """Argmax, through integers that sort as the floats do: their maximum vectorizes."""
    bits = values.view(np.int64)
    best = np.int64(-(2**63))
    for t in range(len(bits)):
        best = max(best, bits[t] ^ ((bits[t] >> 63) & (2**63 - 1)))
    best ^= (best >> 63) & (2**63 - 1)
    index = len(bits)
    for t in range(len(bits)):
        index = min(index, t if bits[t] == best else len(bits))
    return index

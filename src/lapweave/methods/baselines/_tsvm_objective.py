"""The transductive SVM's objective, minimized for many classes and splits at once.

    ½‖w‖² + C Σ_labeled max(0, 1 - yf)² + C* Σ_unlabeled exp(-3f²)

Each row of the arrays is one class of one split. The rows share the two large products of an
iteration, and nothing else: each has its own direction, step size and stopping point.
"""

from dataclasses import dataclass, replace

import numpy as np

from lapweave.numerics.arrays import Array

ANNEALING_STEPS = 10
TOLERANCE = 1e-6
ITERATIONS = 300


@dataclass(frozen=True)
class Problems:
    Z: Array  # n by p
    T: Array  # ±1 on labeled points, else 0
    unlabeled: Array  # 1 on unlabeled points, else 0
    center: Array  # of the unlabeled points
    C: float

    @classmethod
    def of(cls, Z: Array, T: Array, C: float) -> "Problems":
        unlabeled = (T == 0).astype(float)
        return cls(Z, T, unlabeled, unlabeled @ Z / np.maximum(_total(unlabeled), 1), C)

    def rows(self, kept: Array) -> "Problems":
        return replace(
            self, T=self.T[kept], unlabeled=self.unlabeled[kept], center=self.center[kept]
        )

    def change(self, W: Array) -> Array:
        """How the scores change along the directions W."""
        return W @ self.Z.T - _dot(W, self.center)

    def scores(self, W: Array) -> Array:
        """The balance constraint: the unlabeled points' mean score is the labels' mean."""
        return self.change(W) + _total(self.T) / _dot(self.T, self.T)

    def terms(self, W: Array, F: Array, C_star: float) -> tuple[Array, Array, Array]:
        """The objective, and each point's slope and (where positive) curvature in its score."""
        shortfall = np.maximum(1 - self.T * F, 0) * self.T
        square = F * F
        closeness = np.exp(-3 * square) * self.unlabeled
        value = _dot(W, W) / 2 + self.C * _dot(shortfall, shortfall) + C_star * _total(closeness)
        slope = -2 * self.C * shortfall - 6 * C_star * F * closeness
        convexity = np.maximum(36 * C_star * square - 6 * C_star, 0)
        curvature = 2 * self.C * (shortfall != 0) + closeness * convexity
        return value, slope, curvature

    def gradient(self, W: Array, slope: Array) -> Array:
        return W + slope @ self.Z - _total(slope) * self.center


def minimize(problems: Problems) -> Array:
    """Descend from two starts, and keep for each row the result with the lower objective at C* = C.

    Annealing alone fails where unlabeled points far outnumber labeled ones. One class against
    many has a mean score near -1, where exp(-3f²) is convex, so while the labels give a flat
    function, a growing C* flattens it further, into a local minimum with no positive point.
    """
    C = problems.C
    supervised = descend(problems, np.zeros_like(problems.center), 0)
    annealed = supervised
    for C_star in C * 2.0 ** np.arange(1 - ANNEALING_STEPS, 1):
        annealed = descend(problems, annealed, C_star)
    restarted = descend(problems, _fitted_to_ranks(problems, supervised), C)
    values = [problems.terms(W, problems.scores(W), C)[0] for W in (restarted, annealed)]
    return np.where(values[0] < values[1], restarted, annealed)


def _fitted_to_ranks(problems: Problems, W: Array) -> Array:
    """Call the points that score highest positive, in the labels' share, and fit all by ridge."""
    Z, T, F = problems.Z, problems.T, problems.scores(W)
    labeled = _dot(T, T)
    negatives = (_total(T < 0) / labeled * (len(Z) - 1)).astype(int)
    threshold = np.take_along_axis(np.sort(F, axis=1), negatives, axis=1)
    guesses = T + problems.unlabeled * np.where(threshold < F, 1, -1)
    # The guesses together weigh what the labels do. Z's columns are centered and orthogonal.
    fitted = guesses @ Z / (len(Z) / (2 * problems.C * labeled) + (Z**2).sum(axis=0))
    # The ridge flattens the scores; stretch them to the guesses' spread again.
    spread = problems.change(fitted).std(axis=1, keepdims=True)
    return fitted * guesses.std(axis=1, keepdims=True) / np.where(spread > 0, spread, 1)


def descend(problems: Problems, start: Array, C_star: float) -> Array:
    """Polak and Ribière's conjugate gradients, with Newton steps along each direction."""
    result, active = start.copy(), np.arange(len(start))
    W, F = start, problems.scores(start)
    value, slope, curvature = problems.terms(W, F, C_star)
    # The embedding's columns are orthogonal, so scaling them evens out the curvature.
    scale = 1 / (1 + curvature.mean(axis=1, keepdims=True) * (problems.Z**2).sum(axis=0))
    D, previous = np.zeros_like(W), np.ones_like(W)
    for _ in range(ITERATIONS):
        G = problems.gradient(W, slope)
        beta = _dot(G - previous, scale * G) / (_dot(previous, scale * previous) + 1e-300)
        D = np.maximum(beta, 0) * D - scale * G
        D = np.where(_dot(G, D) < 0, D, -scale * G)
        change = problems.change(D)
        step = -_dot(G, D) / (_dot(D, D) + _dot(curvature, change * change) + 1e-300)
        W, F = W + step * D, F + step * change
        before = value
        value, slope, curvature = problems.terms(W, F, C_star)
        while len(over := np.flatnonzero(value > before * (1 + 1e-12))):
            step[over] /= 2
            W[over] -= step[over] * D[over]
            F[over] -= step[over] * change[over]
            terms = problems.rows(over).terms(W[over], F[over], C_star)
            value[over], slope[over], curvature[over] = terms
        result[active] = W
        previous = G
        if not (going := (before - value > TOLERANCE * value).ravel()).all():
            state = active, W, F, D, previous, scale, value, slope, curvature
            active, W, F, D, previous, scale, value, slope, curvature = (a[going] for a in state)
            problems = problems.rows(going)
        if not len(active):
            break
    return result


def _dot(A: Array, B: Array) -> Array:
    return np.vecdot(A, B)[:, None]


def _total(A: Array) -> Array:
    return A.sum(axis=1, keepdims=True)

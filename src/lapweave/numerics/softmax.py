"""Multinomial logistic regression."""

from collections import deque

import numpy as np

from lapweave.numerics.arrays import Array
from lapweave.numerics.transforms import Linear, principal_axes

ITERATIONS = 5000
TOLERANCE = 1e-4  # of a step's change in any logit
MEMORY = 8  # the number of past steps from which L-BFGS estimates the curvature
ROUNDING = 1e-6  # of the objective, in single precision
PERFECT_FIT = 1e-7  # a mean loss below which probabilities round to 1, as with a huge C
# The loss's curvature at the solution, as a share of that at equal probabilities. It is a guess
# that affects only the speed.
CURVATURE = 0.1


def softmax(logits: Array) -> Array:
    """Each row's probabilities."""
    return np.exp(_log_softmax(logits))


def fit_softmax(X: Array, T: Array, C: float) -> tuple[Linear, Array]:
    """Minimize ½‖W‖² - C Σ T log softmax(XW + b) by L-BFGS (Liu and Nocedal 1989).

    Parameters
    ----------
    X : ndarray of shape (l, d)
        The labeled rows, in double precision.
    T : ndarray of shape (l, c)
        One-hot labels, or probabilities. A row's sum is its weight. No column may be all zero.
    C : float
        The inverse strength of the penalty, as in scikit-learn.

    Returns
    -------
    slopes : Linear
    intercept : ndarray of shape (c,)
        The logits of new rows are `slopes(new) + intercept`.

    Examples
    --------
    >>> slopes, intercept = fit_softmax(np.array([[0.0], [2]]), np.eye(2), C=10)
    >>> softmax(slopes(np.array([[0.0], [1]])) + intercept).round(2).tolist()
    [[0.93, 0.07], [0.5, 0.5]]
    """
    center = X.mean(axis=0)
    # On the principal axes there are at most l columns, and scaling them evens out the curvature.
    _, axes = principal_axes(X - center)
    Z = np.column_stack([(X - center) @ axes, np.ones(len(X))])
    ridge = np.append(np.full(axes.shape[1], 1 / C), 0)
    scale = 1 / np.sqrt(CURVATURE * T.mean(axis=1) @ Z**2 + ridge)
    scaled = Z * scale, T, (ridge * scale**2)[:, None]
    W = scale[:, None] * _minimize(*(array.astype(np.float32) for array in scaled))
    return Linear(center, axes @ W[:-1]), W[-1]


def _log_softmax(logits: Array) -> Array:
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def _minimize(Z: Array, T: Array, ridge: Array) -> Array:
    """L-BFGS in the arrays' single precision, which SciPy's does not offer."""
    weights = T.sum(axis=1, keepdims=True)

    def objective(W: Array, logits: Array) -> tuple[float, Array]:
        log_P = _log_softmax(logits)
        value = np.sum(ridge * W**2, dtype=float) / 2 - np.sum(T * log_P, dtype=float)
        return value, Z.T @ (weights * np.exp(log_P) - T) + ridge * W

    W, logits = np.zeros((Z.shape[1], T.shape[1]), Z.dtype), np.zeros_like(T)
    value, gradient = objective(W, logits)
    history: deque[tuple[Array, Array, float]] = deque(maxlen=MEMORY)
    for _ in range(ITERATIONS):
        step = _divided_by_curvature(-gradient, history)
        change = Z @ step
        while np.abs(change).max() > TOLERANCE and value > PERFECT_FIT * len(T):
            new_value, new_gradient = objective(W + step, logits + change)
            if new_value <= value * (1 + ROUNDING):
                break
            step, change = step / 2, change / 2
        else:
            return W
        turn = new_gradient - gradient
        if (curvature := float(np.vdot(step, turn))) > PERFECT_FIT**2:  # else it is rounding
            history.append((step, turn, curvature))
        W, logits, value, gradient = W + step, logits + change, new_value, new_gradient
    raise ArithmeticError("logistic regression did not converge; lower `C`")


def _divided_by_curvature(V: Array, history: deque[tuple[Array, Array, float]]) -> Array:
    """The two-loop recursion, in place, over past steps and the changes of gradient they made."""
    amounts = []
    for step, turn, curvature in reversed(history):
        amounts.append(np.vdot(step, V) / curvature)
        V -= amounts[-1] * turn
    if history:
        _, turn, curvature = history[-1]
        V *= curvature / np.vdot(turn, turn)
    for (step, turn, curvature), amount in zip(history, reversed(amounts), strict=True):
        V += (amount - np.vdot(turn, V) / curvature) * step
    return V

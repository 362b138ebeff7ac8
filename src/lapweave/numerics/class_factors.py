"""A factor for each class, which makes probabilities add up to the classes' expected sizes."""

import numpy as np

from lapweave.numerics.arrays import Array

ROUNDS = 50
LARGEST = 1e100  # sizes that cannot be met drive the factors apart without end


def class_factors(
    P: Array, shares: Array, counts: Array | None = None, strength: float = 1
) -> Array:
    """Find the factors with which `reweighted` gives each class its share (Sinkhorn's iteration).

    Parameters
    ----------
    P : ndarray of shape (n, c)
        Probabilities. No row and no column may be all zero.
    shares : ndarray of shape (c,)
        Positive, with a sum of 1.
    counts : ndarray of shape (n,), optional
        How many points each row stands for.
    strength : float, default 1
        Below 1, the shares are only a preference, which confident rows overrule. At 0 all factors
        are 1. This is the exponent of unbalanced optimal transport.

    Examples
    --------
    >>> P = np.array([[0.9, 0.1], [0.6, 0.4]])
    >>> reweighted(P, class_factors(P, np.array([0.5, 0.5]))).round(2).tolist()
    [[0.71, 0.29], [0.29, 0.71]]
    """
    counts = np.ones(len(P)) if counts is None else counts
    sizes, factors = shares * counts.sum(), np.ones(len(shares))
    for _ in range(ROUNDS):
        mass = (counts / (P @ factors)) @ P
        factors = np.clip((sizes / mass) ** strength, 1 / LARGEST, LARGEST)
    return factors


def reweighted(P: Array, factors: Array) -> Array:
    """Multiply each class's probabilities by its factor, and make the rows sum to 1 again."""
    return P * factors / (P @ factors)[:, None]

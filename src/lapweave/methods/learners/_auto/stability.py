"""How much the predictions still depend on single labels (Bloodgood and Vijay-Shanker 2009)."""

import numpy as np

from lapweave.numerics.arrays import Array

WATCHED = 2000  # rows, which measure a share well enough


def watched_rows(n: int, labeled: Array) -> Array:
    """Evenly spaced unlabeled rows, for which the scores of all runs are kept."""
    unlabeled = np.setdiff1d(np.arange(n), labeled)
    return unlabeled[:: len(unlabeled) // WATCHED + 1]


def changed_share(members: list[Array], weights: Array) -> float:
    """The mean share of a blend's predictions that change when a run hides its fold of the labels.

    Each member's scores are runs by classes by rows, and the weights are runs by members.
    """
    predicted = np.einsum("rm,mrcn->rnc", weights.astype(np.float32), members).argmax(axis=2)
    return float(np.mean(predicted[:-1] != predicted[-1])) if len(predicted) > 1 else np.nan

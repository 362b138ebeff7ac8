"""`ll` with k = n - 1, the widest choice in Wu and Schölkopf's grid."""

import numpy as np

from lapweave import regularizer


@regularizer("global_ll")
def global_local_learning(X, neighbors, *, mu: float = 1.0):
    """Predict each point from all the others: leave-one-out of a single ridge regression."""
    Z = X - X.mean(axis=0)
    hat = 1 / len(Z) + Z @ np.linalg.solve(Z.T @ Z + mu * np.eye(Z.shape[1]), Z.T)
    errors = (np.eye(len(Z)) - hat) / (1 - hat.diagonal())[:, None]
    return errors.T @ errors

"""Principal components, and factors that whiten, emphasize or denoise them."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import aslinearoperator

from lapweave._utils.memory import require_memory
from lapweave.numerics.arrays import Array, Features, dense
from lapweave.numerics.distances import total_variance
from lapweave.numerics.transforms import Linear, principal_axes

COMPONENTS = 400
EXACT_OPERATIONS = 3e10
EXACT_VALUES = 1e8


@dataclass(frozen=True, eq=False)
class Spectrum(Linear):
    """The projection on the principal axes."""

    variances: Array  # largest first
    noise_edge: float  # the largest variance that noise alone would give an axis

    def whitening(self, count: int) -> Array:
        """Factors that equalize the first `count` variances, and leave the smaller ones small."""
        # The last variances are mostly rounding error, which must not be scaled up.
        level = self.variances[min(count, 3 * len(self.variances) // 4)]
        return 1 / np.sqrt(self.variances + level)

    def emphasizing(self, count: int) -> Array:
        """Factors that keep the first `count` axes, and shrink the others."""
        return self.whitening(count) * np.sqrt(self.variances)

    def denoising(self) -> Array:
        """Factors for the axes that stand out from the noise, or else for the first alone."""
        signal = 1 - self.noise_edge / self.variances[self.variances > self.noise_edge]
        return np.sqrt(signal) if len(signal) else np.ones(1)


def is_sketched(X: Features, exact: bool) -> bool:
    n, d = X.shape
    large = (n * d + 10 * min(n, d) ** 2) * min(n, d) > EXACT_OPERATIONS or n * d > EXACT_VALUES
    return not exact and large and min(n, d) > COMPONENTS


def principal_spectrum(X: Features, exact: bool) -> Spectrum:
    n, d = X.shape
    center = X.mean(axis=0)
    if is_sketched(X, exact):
        variances, axes = _sketched_axes(X, center)
    else:
        require_memory(32 * n * d, f"the principal axes of {n:,} by {d:,}", "leave `exact` off")
        variances, axes = principal_axes(dense(X) - center)
    # Were the features pure noise, their variances would end at the Marchenko-Pastur edge.
    edge = total_variance(X) * (d**-0.5 + n**-0.5) ** 2
    return Spectrum(center, axes[:, :COMPONENTS].copy(), variances[:COMPONENTS], edge)


def _sketched_axes(X: Features, center: Array) -> tuple[Array, Array]:
    """Randomized subspace iteration (Halko, Martinsson and Tropp 2011).

    It keeps sparse rows sparse, and does not depend on their order.
    """
    ones = np.ones((X.shape[0], 1))
    Z = aslinearoperator(X) - aslinearoperator(ones) @ aslinearoperator(center[None])
    Q = np.random.default_rng(0).standard_normal((X.shape[1], COMPONENTS))
    for _ in range(3):
        Q = np.linalg.qr(Z.T @ (Z @ Q))[0]
    variances, rotation = principal_axes(Z @ Q)
    return variances, Q @ rotation

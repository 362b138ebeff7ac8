"""Linear projections, and the principal components that the others start from."""

from dataclasses import dataclass

import numpy as np

from lapweave.arrays import Array, Features, dense
from lapweave.graph import Points
from lapweave.sharing import shared

KEPT_VARIANCE = 0.95


@dataclass(frozen=True, eq=False)
class Projection:
    center: Array
    axes: Array  # d by m, the most useful first
    projected: Array  # the fitted points along them
    variances: Array

    def __call__(self, X: Features) -> Array:
        return (dense(X) - self.center) @ self.axes

    def first(self, count: int | None) -> "Projection":
        """The leading axes; by default, those that hold 95% of the variance."""
        if count is None:
            total = np.cumsum(self.variances)
            count = 1 + int(np.searchsorted(total, KEPT_VARIANCE * total[-1]))
        parts = self.axes, self.projected, self.variances
        return Projection(self.center, *(part[..., :count] for part in parts))

    def then(self, rotation: Array) -> "Projection":
        projected = self.projected @ rotation
        return Projection(self.center, self.axes @ rotation, projected, projected.var(axis=0))


def principal_axes(Z: Array) -> tuple[Array, Array]:
    """The non-zero variances of centered rows, falling, and their directions."""
    wide = Z.shape[1] > len(Z)
    values, V = np.linalg.eigh(Z @ Z.T if wide else Z.T @ Z)
    rank = max(1, int(np.sum(values > 1e-10 * values[-1])))
    values, V = np.maximum(values[::-1][:rank], 1e-300), np.ascontiguousarray(V[:, ::-1][:, :rank])
    return values / len(Z), Z.T @ V / np.sqrt(values) if wide else V


@shared()
def principal_components(points: Points) -> Projection:
    center = points.X.mean(axis=0)
    Z = dense(points.X) - center
    variances, axes = principal_axes(Z)
    return Projection(center, axes, Z @ axes, variances)

"""Linear projections, and the principal components that the others start from."""

from dataclasses import dataclass

import numpy as np

from lapweave._utils.caching import shared
from lapweave.core.graph import Points
from lapweave.numerics.arrays import Array, Features, dense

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
            last = self.variances[np.searchsorted(total, KEPT_VARIANCE * total[-1])]
            # Cutting between equal variances would keep an arbitrary part of their space.
            count = int(np.sum(self.variances >= last * (1 - 1e-9)))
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
    # In the order of content, so that among equal variances rounding always picks the same axes.
    copies = points.plain.copies
    Z = dense(points.X[copies.first.repeat(copies.counts)])
    center = Z.mean(axis=0)
    Z -= center
    variances, axes = principal_axes(Z)
    last_copies = np.cumsum(copies.counts) - 1
    return Projection(center, axes, (Z @ axes)[last_copies[copies.index]], variances)

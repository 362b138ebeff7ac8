"""Linear projections, and the principal components that the others start from."""

from dataclasses import dataclass

import numpy as np

from lapweave._utils.caching import shared
from lapweave.core.points import Points
from lapweave.numerics.arrays import Array, dense
from lapweave.numerics.transforms import Linear, principal_axes

KEPT_VARIANCE = 0.95


@dataclass(frozen=True, eq=False)
class Projection(Linear):
    """A linear map whose most useful axes come first."""

    projected: Array  # the fitted points along them
    variances: Array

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

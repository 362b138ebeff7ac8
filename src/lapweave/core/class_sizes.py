"""The option `class_sizes`: how large a learner should take the classes to be."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from lapweave._utils.errors import InputError
from lapweave.core.options import Positive
from lapweave.numerics.arrays import Array, Labels

ClassSizes = Literal["labels", "equal", "oracle"] | list[Positive]


def for_classes(
    sizes: ClassSizes | None, classes: Labels, count: int, true_sizes: Sequence[int] | None
) -> ClassSizes | None:
    """The option as a learner gets it, if a split labels these of the `count` classes."""
    if sizes == "oracle":
        if true_sizes is None:
            raise InputError(
                "`class_sizes: oracle` takes them from the hidden labels, which only a benchmark "
                "has; give a number for each class instead"
            )
        sizes = list(true_sizes)
    if sizes is None or isinstance(sizes, str):
        return sizes
    if len(sizes) != count:
        raise InputError(f"`class_sizes` has {len(sizes)} numbers for {count} classes")
    return [sizes[label] for label in classes]


def class_shares(sizes: ClassSizes, y: Labels) -> Array:
    """Each class's share of the points, for a learner that declares `takes_class_sizes`.

    Examples
    --------
    >>> y = np.array([0, 1, 1, 1, -1])
    >>> [class_shares(sizes, y).tolist() for sizes in ("labels", "equal", [30, 10])]
    [[0.25, 0.75], [0.5, 0.5], [0.75, 0.25]]
    """
    if sizes == "equal":
        return np.full(y.max() + 1, 1 / (y.max() + 1))
    numbers = np.bincount(y[y >= 0]) if sizes == "labels" else np.array(sizes, float)
    return numbers / numbers.sum()

"""Class probabilities, weighted in favor of some classes."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, TypeAlias

import numpy as np

from lapweave._utils.errors import InputError
from lapweave.numerics.arrays import Array, Labels

ClassWeight: TypeAlias = Literal["balanced"] | Mapping[Any, float] | None


@dataclass(frozen=True, eq=False)
class Reweighting:
    """Multiply each class's probability by its weight, and make the rows sum to 1 again."""

    weights: Array

    def __call__(self, P: Array) -> Array:
        weighted = P * self.weights
        return weighted / weighted.sum(axis=1, keepdims=True)


def class_weights(class_weight: ClassWeight, classes: Array, P: Array, y: Labels) -> Array:
    """A factor for each class, given all rows' probabilities."""
    if isinstance(class_weight, str) and class_weight == "balanced":
        # Dividing by the shares that the model believes in maximizes the mean recall. They need
        # not be the labels' shares, which a graph method follows only in part.
        return 1 / (len(classes) * P.mean(axis=0))
    if class_weight is None:
        return np.ones(len(classes))
    if not isinstance(class_weight, Mapping):
        raise InputError(f'class_weight must be None, "balanced" or a dict, not {class_weight!r}')
    names = classes.tolist()
    for name, weight in class_weight.items():
        if not (isinstance(weight, Real) and 0 < float(weight) < np.inf):
            raise InputError(f"class_weight must be positive, and is {weight!r} for {name!r}")
        # In cross-validation, a dict of all classes may name one that a fold has no label of.
        if name not in names and not set(names) <= set(class_weight):
            raise InputError(f"class_weight names {name!r}, which is not among the classes {names}")
    return np.array([class_weight.get(name, 1) for name in names], float)

"""The types of methods' options. A config is checked against them before any job runs."""

from typing import Annotated, Any

from annotated_types import Ge, Gt, Le, Lt

Options = dict[str, Any]  # by name; each method's signature gives their types
Notes = dict[str, float | str]  # what a fit records beside its metrics

Count = Annotated[int, Ge(1)]
Positive = Annotated[float, Gt(0), Lt(float("inf"))]
NonNegative = Annotated[float, Ge(0), Lt(float("inf"))]
Share = Annotated[float, Ge(0), Le(1)]

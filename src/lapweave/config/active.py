"""The keys of a config that describe active learning."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from lapweave._utils.errors import InputError
from lapweave.config.numbers import Names, Score, Value, as_amount, as_labeled, as_list, as_value
from lapweave.core.options import Count
from lapweave.data.spec import Model
from lapweave.data.splits import Labeled


def _as_start(value: Any) -> Labeled:
    return 0 if as_value(value) in (None, "none", 0) else as_labeled(value)


def _as_batch(value: Any) -> int | str:
    value = as_value(value)
    if value != "classes" and (type(value) is not int or value < 1):
        raise InputError(f"give a whole number from 1, or `classes`; got {value!r}")
    return value


def _as_pool(value: Any) -> int | str:
    if not (isinstance(value, str) and value.endswith("%")):
        raise InputError(f"give a share in percent, such as 50%; got {value!r}")
    return as_amount(value)


class Active(Model):
    """Active learning: in each round an acquisition chooses rows, and gets their labels."""

    acquisitions: Annotated[Names, Field(min_length=1)] = Field(
        description="Each is paired with each method, as `method/acquisition` in the results."
    )
    start: Annotated[Labeled, BeforeValidator(_as_start)] = Field(
        0, description="The labels before the first round, given as `labeled` is, or `none`."
    )
    batch: Annotated[int | Literal["classes"], BeforeValidator(_as_batch)] = Field(
        "classes", description="The questions in a round: a number, or one for each class."
    )
    rounds: Count = Field(5, description="The number of rounds.")
    pool: Annotated[str, BeforeValidator(_as_pool)] | None = Field(
        None,
        description="The random share of the rows that a repeat may ask about; the others are "
        "scored. By default 50%, or with `train` all rows in the graph.",
    )
    targets: Annotated[list[Score], BeforeValidator(as_list)] = Field(
        [0.8, 0.9, 0.95],
        description="Values of the first metric, for the table of the labels needed to reach them.",
    )


class AcquisitionVariant(Model, extra="allow"):
    """An acquisition under your own name. Any other key fixes one of its options."""

    base: str = Field(description="An acquisition, such as `uncertainty`.")
    __pydantic_extra__: dict[str, Value]

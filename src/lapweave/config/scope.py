"""What figures, tables and claims share: the part of an experiment that they are about."""

from typing import Annotated

from pydantic import Field

from lapweave.config.numbers import LabeledAmount, Names, Values
from lapweave.data.spec import Model

FileName = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]


class Scope(Model):
    """The part of an experiment that a figure shows or a claim is about."""

    datasets: Names | None = Field(None, description="By default, all of the experiment's.")
    over: str | None = Field(None, description="An axis of the sweep.")
    labeled: LabeledAmount | None = Field(None, description="Use only this amount of labels.")
    metric: str | None = Field(
        None, description="A column of `scores.csv`; by default the first metric."
    )


class Selection(Scope):
    """The scores that a figure or a table shows."""

    methods: Names | None = Field(
        None, description="By default, all of the experiment's. They appear in this order."
    )
    values: Values | None = Field(None, description="Show only these values of the axis.")

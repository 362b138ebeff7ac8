"""What figures and claims share: the part of an experiment that they are about."""

from pydantic import Field

from lapweave.config.numbers import LabeledAmount, Names
from lapweave.data.spec import Model


class Scope(Model):
    """The part of an experiment that a figure shows or a claim is about."""

    datasets: Names | None = Field(None, description="By default, all of the experiment's.")
    over: str | None = Field(None, description="An axis of the sweep.")
    labeled: LabeledAmount | None = Field(None, description="Use only this amount of labels.")
    metric: str | None = Field(
        None, description="A column of `scores.csv`; by default the first metric."
    )

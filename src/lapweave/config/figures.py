"""The figures that a config can ask for."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from lapweave.config.numbers import Names, Values
from lapweave.config.scope import Scope


class Figure(Scope):
    """A figure. To take all the defaults, give just its kind, as in `figures: [box]`."""

    kind: Literal[
        "curves", "box", "class_ap", "confusion", "points", "samples", "ranks", "weights"
    ] = Field(description="`points` shows the first repeat's predictions in two dimensions.")
    name: Annotated[str, Field(pattern=r"^\w[\w.-]*$")] | None = Field(
        None, description="The file's name."
    )
    methods: Names | None = Field(None, description="By default, all of the experiment's.")
    classes: Names | None = Field(
        None, description="For `curves`, the classes whose average precision gets a panel."
    )
    values: Values | None = Field(None, description="Show only these values of the axis.")

    @model_validator(mode="before")
    @classmethod
    def _from_kind(cls, value: Any) -> Any:
        return {"kind": value} if isinstance(value, str) else value

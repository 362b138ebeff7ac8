"""The figures that a config can ask for."""

from typing import Any, Literal

from pydantic import Field, model_validator

from lapweave.config.numbers import Names
from lapweave.config.scope import FileName, Selection


class Figure(Selection):
    """A figure. To take all the defaults, give just its kind, as in `figures: [box]`."""

    kind: Literal[
        "curves",
        "heatmap",
        "time",
        "box",
        "class_ap",
        "confusion",
        "points",
        "samples",
        "ranks",
        "weights",
    ] = Field(
        description="`heatmap` shows a joint sweep, `time` the score against CPU time, and "
        "`points` the first repeat's predictions in two dimensions."
    )
    name: FileName | None = Field(None, description="The file's name.")
    classes: Names | None = Field(
        None, description="For `curves`, the classes whose average precision gets a panel."
    )

    @model_validator(mode="before")
    @classmethod
    def _from_kind(cls, value: Any) -> Any:
        return {"kind": value} if isinstance(value, str) else value

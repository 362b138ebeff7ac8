"""The claims that a config can make."""

from typing import Literal, Self

from pydantic import Field, model_validator

from lapweave.config.numbers import Names
from lapweave.config.scope import Scope
from lapweave.core.options import Share

ASSERTIONS = ("beats", "alike", "steadier_than", "steady", "peaks_at", "above", "below")


class Claim(Scope):
    """A statement to test. Most are about a method's mean score along the axis."""

    text: str | None = Field(None, description="The claim in words.")
    method: Names = Field(description="The method, or methods, that it is about.")
    within: tuple[float, float] | None = Field(None, description="Use only this range of the axis.")
    beats: Names | None = Field(None, description="The method scores higher than each of these.")
    alike: Names | None = Field(None, description="Its score is within `margin` of theirs.")
    steadier_than: Names | None = Field(
        None, description="Its score has a smaller standard deviation along the axis than theirs."
    )
    steady: bool | None = Field(
        None,
        description="Whether its highest and lowest scores along the axis are within `margin`.",
    )
    trend: Literal["rising", "falling"] | None = Field(
        None,
        description="How its score (with `beats`, its lead) changes between the axis's ends.",
    )
    peaks_at: float | None = Field(None, description="It scores highest at this value of the axis.")
    above: float | None = Field(None, description="It scores above this.")
    below: float | None = Field(None, description="It scores below this.")
    margin: Share = Field(0.01, description="The largest difference that counts as none.")

    @property
    def rivals(self) -> list[str]:
        return self.beats or self.alike or self.steadier_than or []

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        said = [kind for kind in ASSERTIONS if getattr(self, kind) is not None]
        if len(said) > 1 or (said not in ([], ["beats"]) if self.trend else not said):
            raise ValueError(f"a claim needs exactly one of {', '.join(ASSERTIONS)}, or a trend")
        needs_axis = self.steadier_than, self.steady, self.peaks_at, self.trend, self.within
        if self.over is None and any(part is not None for part in needs_axis):
            raise ValueError("this claim needs an axis; name it with `over`")
        return self

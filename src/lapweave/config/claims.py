"""The claims that a config can make."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from lapweave.config.formatting import as_position, as_text, is_joint, joint_parts
from lapweave.config.numbers import Names, Score
from lapweave.config.scope import Scope

ASSERTIONS = ("beats", "alike", "steadier_than", "steady", "peaks_at", "above", "below")
Position = Annotated[float, BeforeValidator(lambda value: as_text(value).removesuffix("%"))]


class Claim(Scope):
    """A statement to test. Most are about a method's mean score along the axis."""

    text: str | None = Field(None, description="The claim in words.")
    method: Names = Field(description="The method, or methods, that it is about.")
    within: tuple[Position, Position] | None = Field(
        None, description="Use only this range of the axis, such as `[1, 5]` or `[0, 20%]`."
    )
    beats: Names | None = Field(None, description="The method scores better than each of these.")
    alike: Names | None = Field(None, description="Its score is within `margin` of theirs.")
    steadier_than: Names | None = Field(
        None,
        description="Along the axis, its scores on a split have a smaller standard deviation.",
    )
    steady: bool | None = Field(
        None,
        description="Whether its highest and lowest scores along the axis are within `margin`.",
    )
    trend: Literal["rising", "falling"] | None = Field(
        None,
        description="How its score (with `beats`, its lead) changes between the axis's ends.",
    )
    peaks_at: float | str | None = Field(
        None,
        union_mode="left_to_right",
        description="It scores best at this value of the axis, such as `5 x 0.1` on a joint one.",
    )
    above: Score | None = Field(None, description="It scores above this, such as 0.9 or 90%.")
    below: Score | None = Field(None, description="It scores below this.")
    margin: Annotated[Score, Field(ge=0)] = Field(
        0.01,
        description="The largest difference that counts as none; for a share, 0.01 is 1%. "
        "A claimed gain within it is [negligible](results.md#verdicts).",
    )

    @property
    def rivals(self) -> list[str]:
        return self.beats or self.alike or self.steadier_than or []

    @property
    def compares_values(self) -> bool:
        """Whether it is about how scores differ along the axis."""
        kinds = self.steadier_than, self.steady, self.peaks_at, self.trend
        return any(kind is not None for kind in kinds)

    def is_peak(self, value: str) -> bool:
        """Numbers count by their value, so that 1e-3 is 0.001."""
        claimed, found = (
            [
                part if (number := as_position(part)) is None else number
                for part in joint_parts(text)
            ]
            for text in (as_text(self.peaks_at), value)
        )
        return claimed == found

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        said = [kind for kind in ASSERTIONS if getattr(self, kind) is not None]
        if len(said) > 1 or (said not in ([], ["beats"]) if self.trend else not said):
            raise ValueError(f"a claim needs exactly one of {', '.join(ASSERTIONS)}, or a trend")
        if self.over is None and (self.compares_values or self.within):
            raise ValueError("this claim needs an axis; name it with `over`")
        if self.over and is_joint(self.over) and (self.trend or self.within):
            raise ValueError("a joint sweep has no order, so it takes no `trend` or `within`")
        return self

"""Display names, and the tables that a config can ask for."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from lapweave._utils.errors import InputError
from lapweave.config import formulas
from lapweave.config.scope import FileName, Selection
from lapweave.core.options import Count

DOLLAR = re.compile(r"(?<!\\)\$")


def text_and_formulas(name: str) -> list[str]:
    """Split a display name at its dollar signs. Every second part is a formula."""
    parts = DOLLAR.split(name)
    if len(parts) % 2 == 0:
        raise InputError(r"a formula needs a $ at each end; for a dollar sign, write \$")
    parts[::2] = [text.replace(r"\$", "$") for text in parts[::2]]
    return parts


def _checked(name: str) -> str:
    if not name.isprintable():
        # In double quotes, YAML reads the start of \alpha or \beta as a control character.
        raise InputError(f"{name!r} has a control character; put the name in single quotes")
    for formula in text_and_formulas(name)[1::2]:
        formulas.parse(formula)
    return name


DisplayName = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_checked)]


class Table(Selection):
    """A table of means for a paper. Without `over`, its file has a table for each axis."""

    name: FileName = Field(description="It is written to `tables/<name>.tex`.")
    rows: Literal["methods", "settings"] | None = Field(
        None,
        description="Whether `methods` or `settings` get a row each; by default, what fits best.",
    )
    columns: Count | None = Field(
        None,
        description="The most scores side by side, after which the table goes on below; "
        "by default, what fits a page.",
    )
    deviation: bool = Field(True, description="Add ± the standard deviation over the splits.")
    digits: Annotated[int, Field(ge=0, le=5)] | None = Field(
        None, description="Digits after the point: 1 for a percentage, and else 3."
    )
    note: bool = Field(True, description="Explain the numbers and marks below the table.")

    @property
    def file(self) -> str:
        return f"tables/{self.name}.tex"

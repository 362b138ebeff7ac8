"""Arguments that several subcommands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lapweave._utils.errors import InputError

DEFAULT_CONFIG = Path("config.yaml")
ConfigFile = Annotated[Path, Argument(help="The config file.")]

Output = Annotated[Path, Option("--output", "-o", help="A CSV, TSV, xlsx or Parquet file.")]
Ignore = Annotated[list[str] | None, Option(help="A column that is not a feature.")]
Sheet = Annotated[str | None, Option(help="The workbook's sheet to read.")]
Header = Annotated[
    bool | None, Option(help="Whether the table has column names, if that is ambiguous.")
]
Probabilities = Annotated[
    bool, Option("--probabilities", help="Add a column for each class's probability.")
]


def _decimal_mark(mark: str | None) -> str | None:
    if mark not in (None, ".", ","):
        raise InputError(f"--decimal must be . or , and not {mark!r}")
    return mark


Decimal = Annotated[
    str | None, Option(help="The decimal mark, if it is ambiguous.", callback=_decimal_mark)
]

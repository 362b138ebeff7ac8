"""Arguments that several subcommands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument

DEFAULT_CONFIG = Path("config.yaml")
ConfigFile = Annotated[Path, Argument(help="The config file.")]

from pathlib import Path
from typing import Annotated

from typer import Argument


def init(folder: Annotated[Path, Argument(help="Where to write them.")] = Path()) -> None:
    """Write an example config and small datasets to start from."""
    from lapweave.cli.example import create

    create(folder)
    print(f"Wrote {folder / 'config.yaml'} and its data. In that folder, run: lapweave run")

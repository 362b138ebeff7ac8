from pathlib import Path
from typing import Annotated

from typer import Option


def archive(
    output: Annotated[Path, Option("--output", "-o", help="FILE.zip, or a folder to keep in git.")],
    experiment: Annotated[list[str] | None, Option(help="Pack only this experiment.")] = None,
    with_data: Annotated[bool, Option("--with-data", help="Include the datasets' files.")] = False,
    force: Annotated[bool, Option("--force", help="Replace an archive of that name.")] = False,
) -> None:
    """Pack results into an archive that others can verify."""
    from lapweave.archives.packing import pack

    print(f"Archived {', '.join(pack(output, experiment, with_data, force))} in {output}")

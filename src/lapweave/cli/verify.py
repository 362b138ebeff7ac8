from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option


def verify(
    archive: Annotated[Path, Argument(help="A zip file or a folder from `lapweave archive`.")],
    quick: Annotated[bool, Option("--quick", help="Recompute one score per method.")] = False,
    experiment: Annotated[list[str] | None, Option(help="Recompute only this experiment.")] = None,
    dataset: Annotated[list[str] | None, Option(help="Recompute only this dataset.")] = None,
    method: Annotated[list[str] | None, Option(help="Recompute only this method.")] = None,
    tolerance: Annotated[float, Option(min=0, help="How much a score may differ.")] = 0.002,
    allow_code: Annotated[
        bool, Option("--allow-code", help="Allow the archive's plugins and imports to run.")
    ] = False,
    cores: Annotated[int | None, Option(min=1, help="Cores to use; all by default.")] = None,
) -> None:
    """Recompute an archive's scores, and compare them with the archived ones."""
    from lapweave.archives.verification import verify

    filters = {"experiment": experiment, "dataset": dataset, "method": method}
    outcome = verify(archive, filters, quick, tolerance, allow_code, cores)
    print("\n".join(outcome.lines()))
    raise Exit(bool(outcome.problems))

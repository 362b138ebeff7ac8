"""Finding the stored files that nothing needs any more."""

from pathlib import Path

from lapweave.experiment.plan import PLANS, Plan
from lapweave.report.manifest import read_manifest

STORE = PLANS.parent


def unused_files(plan: Plan | None) -> list[Path]:
    """Those that neither the plan nor any experiment's results came from; without a plan, all."""
    needed = set()
    if plan is not None:
        manifests = [read_manifest(path.parent) for path in Path("results").glob("*/manifest.json")]
        needed = {*plan.jobs, *(key for manifest in manifests for key in manifest["store"])}
    stored = (
        path for path in STORE.glob("*/*") if path.is_file() and path.as_posix() not in needed
    )
    return sorted(path for path in stored if plan is None or path.parent != PLANS)

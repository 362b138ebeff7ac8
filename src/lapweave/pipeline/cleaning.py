"""Finding the stored files that nothing needs any more."""

import re
from pathlib import Path

from lapweave.pipeline.plan import PLANS, Plan
from lapweave.pipeline.store.validity import RECORDS
from lapweave.report.manifest import read_manifest

STORE = PLANS.parent
OWN_NAME = re.compile(r".*[0-9a-f]{16}(\.cnn)?(\.h5|\.json)+|\.[0-9a-f]{12}\.part\..*|last-run")


def unused_files(plan: Plan | None) -> list[Path]:
    """The stored files that neither the plan nor a manifest names. Without a plan, all of them."""
    needed = set()
    if plan is not None:
        manifests = [read_manifest(path.parent) for path in Path("results").glob("*/manifest.json")]
        needed = {*plan.jobs, *(key for manifest in manifests for key in manifest.store)}
    # Without its plans and records, a run would lose track of files that are kept.
    records = () if plan is None else (PLANS, RECORDS)
    return sorted(
        path
        for path in STORE.glob("*/*")
        if path.is_file()
        and OWN_NAME.fullmatch(path.name)
        and path.as_posix() not in needed
        and path.parent not in records
    )

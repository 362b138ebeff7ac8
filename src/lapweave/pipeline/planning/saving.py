"""Saving plans, so that a run with an unchanged config does not plan again."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from lapweave._utils.files import write_text
from lapweave._utils.locations import PACKAGE, PIPELINE
from lapweave.pipeline.plan import PLANS, Plan
from lapweave.pipeline.store.digests import digest, digest_path
from lapweave.pipeline.store.validity import RECORDS, Validity


def saved_plan(
    settings: dict[str, Any], is_main: bool, before_planning: Callable[[], None]
) -> tuple[Plan, Path]:
    """Plan the config, unless it was planned before with the same code and data.

    A cluster's jobs read the Snakefile again. They inherit the main process's plan, since a new
    one could differ by what finished jobs have recorded.
    """
    variable = f"LAPWEAVE_PLAN_{digest(settings)}"
    if not is_main and variable in os.environ:
        return Plan.read(Path(os.environ[variable])), Path(os.environ[variable])
    code = [*sorted(PACKAGE.rglob("*.py")), PIPELINE / "data" / "catalog.toml"]
    places = [PACKAGE, Path.cwd(), os.environ.get("PYTHONPATH")]
    # As text, since a digest ignores the order of keys, and reports show the datasets in theirs.
    key = digest([str(settings), places, list(map(digest_path, code))])
    if not (found := _reused(key)):
        before_planning()
        found = _made(settings, key)
    plan, path = found
    os.environ[variable] = str(path)
    return plan, path


def _reused(key: str) -> tuple[Plan, Path] | None:
    with suppress(OSError, ValueError):
        path = max(PLANS.glob(f"{key}-*.json"), key=os.path.getmtime)
        plan = Plan.read(path)
        outdated = RECORDS.exists() and any(Validity.of(job).outdated_by() for job in plan.jobs)
        if not (outdated or plan.changed(list(plan.digests))):
            return plan, path
    return None


def _made(settings: dict[str, Any], key: str) -> tuple[Plan, Path]:
    from lapweave.pipeline.planning.planner import make_plan  # which imports the methods

    plan = make_plan(settings)
    text = plan.as_json()
    path = PLANS / f"{key}-{digest(text)}.json"
    write_text(path, text)
    return plan, path

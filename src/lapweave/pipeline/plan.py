"""The plan: every job of a config, kept on disk for the jobs to read and for the next run."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from lapweave._utils.files import write_text
from lapweave._utils.locations import PACKAGE, PIPELINE
from lapweave.pipeline.store.digests import digest, digest_path
from lapweave.pipeline.store.validity import RECORDS, Validity

PLANS = Path("results/store/plans")
LAST_RUN = PLANS / "last-run"  # names its plan; a dry run does not count


@dataclass
class Plan:
    jobs: dict[str, dict[str, Any]] = field(default_factory=dict)  # by output
    experiments: dict[str, dict[str, Any]] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)  # of every file that a job reads

    @classmethod
    def read(cls, path: Path) -> "Plan":
        return cls(**json.loads(path.read_bytes()))

    def outputs(self, rule: str) -> list[str]:
        return [output for output, job in self.jobs.items() if job["rule"] == rule]

    def changed(self, paths: list[str]) -> list[str]:
        return [path for path in paths if digest_path(Path(path)) != self.digests[path]]

    def is_current(self) -> bool:
        if self.changed(list(self.digests)):
            return False
        return not (RECORDS.exists() and any(Validity.of(output).lapse() for output in self.jobs))


def saved_plan(settings: dict[str, Any], is_main: bool = True) -> tuple[Plan, Path]:
    """Plan the config, unless it was planned before with the same code and data.

    A cluster's jobs read the Snakefile again. They inherit the main process's plan, since a new
    one could differ by what finished jobs have recorded.
    """
    code = [*sorted(PACKAGE.rglob("*.py")), PIPELINE / "data" / "catalog.toml"]
    places = [PACKAGE, Path.cwd(), os.environ.get("PYTHONPATH")]
    key = digest([settings, places, list(map(digest_path, code))])
    variable = f"LAPWEAVE_PLAN_{digest(settings)}"
    if not is_main and variable in os.environ:
        return Plan.read(Path(os.environ[variable])), Path(os.environ[variable])
    plan, path = _reused(key) or _made(settings, key)
    os.environ[variable] = str(path)
    return plan, path


def _reused(key: str) -> tuple[Plan, Path] | None:
    with suppress(OSError, ValueError):
        path = max(PLANS.glob(f"{key}-*.json"), key=os.path.getmtime)
        if (plan := Plan.read(path)).is_current():
            return plan, path
    return None


def _made(settings: dict[str, Any], key: str) -> tuple[Plan, Path]:
    # By name, so that jobs, which import this file, do not count the planner among their code.
    plan = import_module("lapweave.pipeline.planning.planner").make_plan(settings)
    text = json.dumps(vars(plan))
    path = PLANS / f"{key}-{digest(text)}.json"
    write_text(path, text)
    return plan, path

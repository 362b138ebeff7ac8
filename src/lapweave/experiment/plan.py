"""The plan: every job of a config, kept on disk for the jobs to read and for the next run."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from lapweave.experiment.identity import digest, digest_path
from lapweave.files import write_text
from lapweave.home import PACKAGE, PIPELINE

PLANS = Path("results/store/plans")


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


def saved_plan(settings: dict[str, Any]) -> tuple[Plan, Path]:
    """Plan the config, unless it was planned before with the same code and data."""
    code = [*sorted(PACKAGE.rglob("*.py")), PIPELINE / "data" / "catalog.toml"]
    path = PLANS / f"{digest([settings, PACKAGE, Path.cwd(), list(map(digest_path, code))])}.json"
    with suppress(OSError, ValueError):
        plan = Plan.read(path)
        if not plan.changed(list(plan.digests)):
            os.utime(path)  # look-ups go by the latest plan
            return plan, path
    # By name, so that jobs, which import this file, do not count the planner among their code.
    plan = import_module("lapweave.experiment.planning").make_plan(settings)
    write_text(path, json.dumps(vars(plan)))
    return plan, path

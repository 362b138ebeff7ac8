"""The plan: every job of a config. It is kept on disk, for the jobs and for the next run."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lapweave.pipeline.store.digests import digest_path

PLANS = Path("results/store/plans")
LAST_RUN = PLANS / "last-run"  # names its plan; a dry run does not count
MAY_REUSE = "LAPWEAVE_REUSE"  # a variable that a run sets for its jobs, unless it forces any


@dataclass
class Cost:
    """What a job's request for memory and time follows from, besides the size of its features."""

    input_bytes: int = 0
    fits: int = 1
    dense_up_to: float = 0  # the most points for which it holds a dense n by n matrix
    bytes_per_point: int = 0
    points: int = 0  # of a dataset; a guess from before it is read, for grouping its jobs


@dataclass
class PlannedJob:
    rule: str
    recipe: dict[str, Any]  # as JSON, so that Snakemake can read a plan without importing NumPy
    inputs: dict[str, list[str]]  # other jobs' outputs, by their role here
    code: str  # a key of `Plan.code`
    users_files: list[str]
    files: list[str]  # that it writes beside its output under fixed names, such as scores.csv
    cost: Cost
    family: str = ""  # a hash without its sweep's values, if it can reuse others' results for those

    @property
    def sources(self) -> list[str]:
        return [source for role in self.inputs.values() for source in role]


@dataclass
class Plan:
    jobs: dict[str, PlannedJob] = field(default_factory=dict)  # by output
    # For each experiment, the outputs of its rules summarize, plot and report.
    experiments: dict[str, dict[str, str]] = field(default_factory=dict)
    code: dict[str, list[str]] = field(default_factory=dict)  # source files, by their joint digest
    digests: dict[str, str] = field(default_factory=dict)  # of every file that a job reads
    meanings: dict[str, str] = field(default_factory=dict)  # the same, but blind to comments

    @classmethod
    def read(cls, path: Path) -> "Plan":
        plan = json.loads(path.read_bytes())
        jobs = plan.pop("jobs").items()
        return cls(
            {key: PlannedJob(**job | {"cost": Cost(**job["cost"])}) for key, job in jobs}, **plan
        )

    def as_json(self) -> str:
        return json.dumps(self, default=vars)

    def outputs(self, rule: str) -> list[str]:
        return [output for output, job in self.jobs.items() if job.rule == rule]

    def files(self, output: str) -> list[str]:
        """The paths of the fixed-name files that a job writes beside this output."""
        return [f"{output.rpartition('/')[0]}/{name}" for name in self.jobs[output].files]

    def reads(self, output: str) -> list[str]:
        """The source files and the user's files that a job depends on."""
        return self.code[self.jobs[output].code] + self.jobs[output].users_files

    def lineage(self, output: str) -> set[str]:
        """A job's output, and those of all jobs that lead to it."""
        return {output}.union(*map(self.lineage, self.jobs[output].sources))

    def changed(self, paths: list[str]) -> list[str]:
        return [path for path in paths if digest_path(Path(path)) != self.digests[path]]

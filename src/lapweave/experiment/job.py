"""What every rule's script starts from: its recipe, its inputs and its output."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lapweave.errors import InputError, MachineError
from lapweave.experiment.plan import Plan
from lapweave.files import write_text

STAMPS = (".fetched", ".summary", ".figures", ".report")  # each outdates those after it
RUN_AGAIN = "changed during the run; run again"


@dataclass(frozen=True)
class Job:
    plan: Plan
    key: str
    root: Path  # of data/ and results/; a workflow that uses this one as a module may move them

    @property
    def recipe(self) -> dict[str, Any]:
        return self.plan.jobs[self.key]["recipe"]

    @property
    def output(self) -> Path:
        return self.root / self.key

    @property
    def inputs(self) -> dict[str, Path]:
        return {name: self.root / key for name, key in self.plan.jobs[self.key]["inputs"].items()}

    def upstream(self, name: str) -> "Job":
        return Job(self.plan, self.plan.jobs[self.key]["inputs"][name], self.root)

    def lineage(self) -> set[str]:
        """This job and all that lead to it."""
        return {self.key}.union(*(self.upstream(name).lineage() for name in self.inputs))

    @contextmanager
    def stamping(self) -> Iterator[Path]:
        """Write files of fixed names into a folder, under a stamp that lists their lineage."""
        kind = self.output.name.rpartition("-")[0]
        for outdated in STAMPS[STAMPS.index(kind) :]:
            for stamp in self.output.parent.glob(f"{outdated}-*"):
                # What was made from this very recipe is still current when the job is redone.
                if self.key not in stamp.read_text(encoding="utf-8").splitlines():
                    stamp.unlink()
        yield self.output.parent
        write_text(self.output, "\n".join(sorted(self.lineage())))


@contextmanager
def running() -> Iterator[Job]:
    """The job that the command line names. Errors that a user can cure end it with a message."""
    plan_file, output = sys.argv[1:3]
    try:
        plan = Plan.read(Path(plan_file))
        key = next((key for key in plan.jobs if output.endswith(key)), None)
        if key is None:
            raise InputError(f"the config's files {RUN_AGAIN}")
        for path in plan.changed(plan.jobs[key]["reads"]):
            raise InputError(f"{path} {RUN_AGAIN}")
        yield Job(plan, key, Path(output.removesuffix(key)))
    except (InputError, MachineError) as error:
        sys.exit(f"lapweave: {error}")
    except MemoryError:
        sys.exit(f"lapweave: out of memory making {output}; use fewer --cores, or a larger machine")
    except OSError as error:
        sys.exit(f"lapweave: cannot make {output}: {error}. Free space or fix that, and run again")

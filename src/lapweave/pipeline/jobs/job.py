"""What every rule's script starts from: its recipe, its inputs and its output."""

import errno
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from lapweave._utils.clock import work_seconds
from lapweave._utils.errors import FATAL, InputError, MachineError, cause_of, is_repeatable
from lapweave.data.io.listing import files_under
from lapweave.pipeline.jobs.plugin_reads import ReadFiles
from lapweave.pipeline.plan import Plan
from lapweave.pipeline.store.lock import end_with_the_run
from lapweave.pipeline.store.stamps import remove_outdated, write_stamp
from lapweave.pipeline.store.validity import Validity

RUN_AGAIN = "changed during the run; run again"


@dataclass
class Job:
    plan: Plan
    key: str
    root: Path  # of data/ and results/; a workflow that uses this one as a module may move them
    validity: Validity = field(default_factory=Validity)
    _logged: set[str] = field(default_factory=set)

    @property
    def recipe(self) -> dict[str, Any]:
        return self.plan.jobs[self.key]["recipe"]

    @property
    def rule(self) -> str:
        return self.plan.jobs[self.key]["rule"]

    @property
    def reads(self) -> list[str]:
        return self.plan.jobs[self.key]["reads"]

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

    def failed(self, error: BaseException) -> str:
        """Log a method's failure, and return its cause. One that may pass is tried next run."""
        if isinstance(error, FATAL):
            raise error
        cause = cause_of(error)
        if not isinstance(error, InputError) and cause not in self._logged:
            traceback.print_exception(error)
        self._logged.add(cause)
        self.validity.retry |= not is_repeatable(error)
        return cause

    @contextmanager
    def storing(self) -> Iterator[Any]:
        """Write the job's stored file, which is kept only if nothing it read changed meanwhile."""
        from lapweave.pipeline.store import hdf5

        watched = ReadFiles() if self.recipe.get("users_code") else None
        with hdf5.writing(self.output, self.recipe) as file, work_seconds.skipping_imports():
            yield file
            self.validity.reads = watched.close() if watched else {}
            self.check_sources()
            self.validity.save(self.key)

    @contextmanager
    def stamping(self) -> Iterator[Path]:
        """Write files of fixed names into a folder, under a stamp that lists their lineage."""
        remove_outdated(self.output, self.key)
        yield self.output.parent
        self.check_sources()
        write_stamp(self.output, self.lineage(), self.plan.jobs[self.key]["files"])

    def check_sources(self) -> None:
        """Stop if the code or the data is not, or was not all along, what the name stands for."""
        before, now = self._first_times, self._times()
        changed = [path for path in before if before[path] != now[path]]
        changed += self.plan.changed(list(before))
        if changed:
            raise InputError(f"{changed[0]} {RUN_AGAIN}")

    @cached_property
    def _first_times(self) -> dict[str, list[int]]:
        return self._times()

    def _times(self) -> dict[str, list[int]]:
        return {
            path: [f.stat().st_mtime_ns for f in files_under(Path(path))] for path in self.reads
        }


def planned_job(plan_file: str, output: str) -> Job:
    plan = _read_plan(Path(plan_file))
    key = next((key for key in plan.jobs if output.endswith(key)), None)
    if key is None:
        raise InputError(f"the config's files {RUN_AGAIN}")
    return Job(plan, key, Path(output.removesuffix(key)))


_read_plan = cache(Plan.read)  # the fork server reads it once for all jobs


@contextmanager
def running() -> Iterator[Job]:
    """The job that the command line names. Errors that a user can cure end it with a message."""
    plan_file, output = sys.argv[1:3]
    end_with_the_run()
    try:
        job = planned_job(plan_file, output)
        job.check_sources()
        yield job
    except (InputError, MachineError) as error:
        sys.exit(f"lapweave: {error}")
    except MemoryError:
        sys.exit(f"lapweave: out of memory making {output}; use fewer --cores, or a larger machine")
    except (OSError, ImportError) as error:
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        if not is_full:
            traceback.print_exception(error)
        cure = "Free space" if is_full else "Fix that"
        sys.exit(f"lapweave: cannot make {output}: {cause_of(error)}. {cure}, and run again")

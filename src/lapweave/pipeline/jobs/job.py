"""What every rule's script starts from: its recipe, its inputs and its output."""

import errno
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TypeVar

import h5py
from pydantic import BaseModel

from lapweave._utils.clock import work_seconds
from lapweave._utils.errors import (
    FATAL,
    InputError,
    MachineError,
    TimedOut,
    cause_of,
    is_repeatable,
)
from lapweave.data.io.listing import files_under
from lapweave.pipeline.jobs.plugin_reads import ReadFiles
from lapweave.pipeline.plan import Plan, PlannedJob
from lapweave.pipeline.store import hdf5
from lapweave.pipeline.store.lock import end_with_the_run
from lapweave.pipeline.store.stamps import remove_outdated, write_stamp
from lapweave.pipeline.store.validity import Validity

R = TypeVar("R", bound=BaseModel)
Findings = tuple[Validity, ReadFiles | None]
RUN_AGAIN = "changed during the run; run again"

_read_plan = cache(Plan.read)  # the fork server reads it once for all jobs


@dataclass
class Job:
    plan: Plan
    key: str  # its output, as the plan names it
    root: Path  # of data/ and results/; a workflow that uses this one as a module may move them
    validity: Validity = field(default_factory=Validity)
    _watched: ReadFiles | None = None
    _logged: set[str] = field(default_factory=set)
    _first_times: dict[str, list[int]] = field(default_factory=dict)

    @classmethod
    def making(cls, plan_file: str, output: str) -> "Job":
        plan = _read_plan(Path(plan_file))
        key = next((key for key in plan.jobs if output.endswith(key)), None)
        if key is None:
            raise InputError(f"the config's files {RUN_AGAIN}")
        return cls(plan, key, Path(output.removesuffix(key)))

    @property
    def planned(self) -> PlannedJob:
        return self.plan.jobs[self.key]

    @property
    def output(self) -> Path:
        return self.root / self.key

    @property
    def inputs(self) -> dict[str, Path]:
        """The input in each role, for the jobs that have one of each."""
        return {role: self.root / source for role, (source,) in self.planned.inputs.items()}

    def recipe(self, kind: type[R]) -> R:
        return kind.model_validate(self.planned.recipe)

    def failed(self, error: BaseException) -> str:
        """Log a method's failure and return its cause. A transient one is retried next run."""
        if isinstance(error, FATAL):
            raise error
        cause = cause_of(error)
        if not isinstance(error, InputError) and cause not in self._logged:
            traceback.print_exception(error)
        self._logged.add(cause)
        self.validity.retry |= not is_repeatable(error)
        self.validity.timed_out |= isinstance(error, TimedOut)
        return cause

    def findings(self) -> Findings:
        """What a forked process has found out, for the job's own process to add."""
        return self.validity, self._watched

    def add_findings(self, findings: Findings) -> None:
        validity, watched = findings
        self.validity.retry |= validity.retry
        self.validity.timed_out |= validity.timed_out
        if self._watched and watched:
            self._watched.add(watched)

    @contextmanager
    def storing(self, runs_users_code: bool = False) -> Iterator[h5py.File]:
        """Write the job's stored file, which is kept only if nothing it read changed meanwhile."""
        with hdf5.writing(self.output, self.planned.recipe) as file:
            if self.planned.family:
                hdf5.put(file, "family", self.planned.family)
            self._watched = ReadFiles() if runs_users_code else None
            with self._watched or nullcontext(), work_seconds.skipping_imports():
                yield file
            if self._watched:
                self.depend_on(self._watched)
            self.check_sources()
            self.validity.save(self.key)

    def depend_on(self, watched: ReadFiles) -> None:
        self.validity.reads, self.validity.listings = watched.digests, watched.listings

    @contextmanager
    def stamping(self) -> Iterator[Path]:
        """Write files of fixed names into a folder, and then the stamp that stands for them."""
        remove_outdated(self.output, self.key)
        yield self.output.parent
        self.check_sources()
        write_stamp(self.output, self.plan.lineage(self.key), self.planned.files)

    def check_sources(self) -> None:
        """Stop if the code or the data differs from what was hashed, or changed during the job."""
        now = self._times()
        self._first_times = self._first_times or now
        changed = [path for path in now if self._first_times[path] != now[path]]
        changed += self.plan.changed(list(now))
        if changed:
            raise InputError(f"{changed[0]} {RUN_AGAIN}")

    def _times(self) -> dict[str, list[int]]:
        reads = {path: Path(path) for path in self.plan.reads(self.key)}
        return {
            name: [f.stat().st_mtime_ns for f in ([path] if path.is_file() else files_under(path))]
            for name, path in reads.items()
        }


@contextmanager
def running() -> Iterator[Job]:
    """The job that the command line names. Errors that a user can fix end it with a message."""
    plan_file, output = sys.argv[1:3]
    end_with_the_run()
    try:
        job = Job.making(plan_file, output)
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

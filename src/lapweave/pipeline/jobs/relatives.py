"""The stored files that a job can copy from, so that one more sweep value costs only that value.

Jobs of one *family* have the same code, inputs and recipe, except for the list of conditions or
settings. What they compute for an entry that they share is therefore the same.
"""

import os
from contextlib import suppress
from pathlib import Path

from lapweave._utils.environment import environment
from lapweave._utils.errors import MachineError
from lapweave.pipeline.jobs.job import Job
from lapweave.pipeline.plan import MAY_REUSE
from lapweave.pipeline.store import hdf5
from lapweave.pipeline.store.validity import Validity


def relatives_of(job: Job) -> list[Path]:
    """The stored files of the job's family that are safe to copy from, the newest first."""
    if not (job.planned.family and os.environ.get(MAY_REUSE)):
        return []
    times = {}
    for path in job.output.parent.glob(f"{job.output.name.rpartition('-')[0]}-*.h5"):
        with suppress(MachineError, OSError):
            family, header = hdf5.get_all(path, ["family", "header"])
            # Other versions of the libraries may round differently, and the manifest names them.
            is_alike = family == job.planned.family and header["made_with"] == environment()
            if is_alike and not Validity.of(path.name).retry:
                times[path] = path.stat().st_mtime
    return sorted(times, key=times.__getitem__, reverse=True)

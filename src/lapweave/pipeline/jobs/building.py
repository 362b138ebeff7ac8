"""Getting one of a `matrices` job's matrices: by building it, or from a job that already has."""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from lapweave._utils.clock import work_seconds
from lapweave._utils.errors import MachineError
from lapweave.core.graph import Graph
from lapweave.pipeline.jobs.job import Job
from lapweave.pipeline.store import hdf5


class Built(NamedTuple):
    values: dict[str, Any]  # to store, by name
    seconds: float


def built(job: Job, graph: Graph, name: str) -> Built:
    started = work_seconds()
    try:
        values = {name: graph.matrix}
        if graph.nodes.found:
            values[f"{name}-nodes"] = graph.nodes.index
    except (Exception, SystemExit) as error:  # the cells that need it will report this
        values = {f"{name}-failed": job.failed(error)}
    return Built(values, work_seconds() - started)


def copied(relatives: list[Path], name: str) -> Built | None:
    for path in relatives:
        with suppress(MachineError):  # a damaged file is passed over, since it is no input
            L, nodes, seconds = hdf5.get_all(path, [name, f"{name}-nodes", "seconds"])
            if L is not None:
                values = {name: L} if nodes is None else {name: L, f"{name}-nodes": nodes}
                return Built(values, seconds[name])
    return None

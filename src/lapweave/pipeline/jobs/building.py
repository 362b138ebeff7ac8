"""Getting a `matrices` job's matrices: by building each, or from a job that already has."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from lapweave._utils.clock import work_seconds
from lapweave._utils.errors import MachineError, TimedOut
from lapweave._utils.progress import progress
from lapweave.core.graph import Graph
from lapweave.core.options import Options
from lapweave.core.registry import Part, find
from lapweave.pipeline.jobs.job import Job
from lapweave.pipeline.jobs.time_limit import time_limited
from lapweave.pipeline.jobs.training_sets import TrainingSet
from lapweave.pipeline.recipes import MatrixRecipe
from lapweave.pipeline.store import hdf5
from lapweave.pipeline.store.matrices import as_failure, matrix_name


class Built(NamedTuple):
    values: dict[str, Any]  # to store, by name
    seconds: float


def matrices_of(
    job: Job, recipe: MatrixRecipe, training: TrainingSet, relatives: list[Path]
) -> Iterator[tuple[str, Built]]:
    """The matrix for each of the recipe's settings on one training set, with its name."""
    limit = recipe.time_limit
    with time_limited(job, partial(_built, job, find(recipe.method), training), limit) as build:
        for options in progress(recipe.settings, "matrices"):
            name = matrix_name(training.number, options)
            try:
                matrix = _copied(relatives, name, limit) or build(options, name)
            except TimedOut as error:
                matrix = Built(as_failure(name, error, job.failed(error)), limit or 0)
            yield name, matrix


def _built(
    job: Job, regularizer: Part, training: TrainingSet, options: Options, name: str
) -> Built:
    started = work_seconds()
    try:
        regularizer.require_size(len(training.points))
        graph = Graph.of(training.points_for(options), regularizer, options)
        values = {name: graph.matrix}
        if graph.nodes.found:
            values[f"{name}-nodes"] = graph.nodes.index
    except (Exception, SystemExit) as error:  # the cells that need it will report this
        values = as_failure(name, error, job.failed(error))
    return Built(values, work_seconds() - started)


def _copied(relatives: list[Path], name: str, limit: float | None) -> Built | None:
    for path in relatives:
        with suppress(MachineError):  # a damaged file is passed over, since it is no input
            L, nodes, seconds = hdf5.get_all(path, [name, f"{name}-nodes", "seconds"])
            if L is not None and (limit is None or seconds[name] <= limit):
                values = {name: L} if nodes is None else {name: L, f"{name}-nodes": nodes}
                return Built(values, seconds[name])
    return None

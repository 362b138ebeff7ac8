"""What the rules ask of the plan: each job's inputs and resources."""

import os
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from lapweave._utils.errors import MachineError
from lapweave.pipeline.plan import Plan
from lapweave.pipeline.planning.groups import GROUP_CORES, GROUP_JOBS, groups_of
from lapweave.pipeline.planning.resources import request_for_features, request_for_points


class Rules:
    """Makes the functions that the rules in `workflow/rules/` give to Snakemake.

    A stored file's job is found by its wildcard `name`, which holds the hash.
    """

    def __init__(self, workflow: Any, plan: Plan, before_dag: Callable[[], None]) -> None:
        self._workflow = workflow
        self._plan = plan
        self._is_module = not workflow.modifier.is_main_snakefile()
        self._before_dag = cache(before_dag)
        self._outputs = {Path(key).name.partition(".")[0]: key for key in plan.jobs}
        self._follows_forced = cache(self._is_or_follows_forced)

    def planned(self, role: str, output: str | None = None) -> Callable[[Any], list[str]]:
        """An input function: the files that the plan gives a job in this role.

        An output's hash covers its inputs, so a finished job need not rerun when they are newer or
        deleted. The exception is a job downstream of a forced one, which must rerun too.
        """

        def files(wildcards: Any) -> list[str]:
            self._before_dag()
            plan, key = self._plan, output or self._outputs[wildcards.name]
            sources = plan.jobs[key].inputs.get(role, [])
            inputs = [file for source in sources for file in (source, *plan.files(source))]
            present = list(map(os.path.exists, [key, *plan.files(key)]))
            if any(present) and not present[0]:  # another config's files, whatever their times
                self._workflow.dag.forcefiles.add(key)
            if not all(present) or self._follows_forced(key):
                return inputs
            return [ancient(file) for file in inputs if Path(file).exists()]

        return files

    def results(self, *rules: str) -> list[str]:
        """These rules' outputs, and the stored files that figures, archives and look-ups read."""
        return [
            file
            for rule in rules
            for stamp in self._plan.outputs(rule)
            for file in (stamp, *self._plan.files(stamp), *self._plan.jobs[stamp].sources)
        ]

    def request(self, resource: str) -> Callable[..., int]:
        """A function for `threads`, `mem_mb` or `runtime`. The last two double with each retry."""

        def amount(wildcards: Any, input: Any, attempt: int = 1) -> int:
            key = self._outputs[wildcards.name]
            job = self._plan.jobs[key]
            if job.rule == "featurize":
                request = request_for_features(job.cost, key.endswith(".cnn.h5"))
            elif resource == "threads" and not all(map(os.path.exists, input.features)):
                return 1  # Snakemake asks again before it starts the job
            else:
                request = request_for_points(job.cost, *_shape(*input.features))
            return getattr(request, resource) * (1 if resource == "threads" else 2 ** (attempt - 1))

        return amount

    def group(self, wildcards: Any) -> str | None:
        """A function for `group`: the quick jobs that this one is submitted with, if any."""
        if self._workflow.dryrun and self._workflow.resource_settings.nodes is None:
            return None  # Snakemake would show groups that a run without a cluster does not have
        return self._groups.get(self._outputs[wildcards.name])

    def is_quick_to_draw(self, stamp: str) -> bool:
        """Whether a `plot` job needs no more than the scores, as the report does."""
        figures = self._plan.jobs[stamp].recipe["figures"].values()
        return all(figure.get("kind") not in ("points", "confusion") for figure in figures)

    @cached_property
    def _groups(self) -> dict[str, str]:
        """Snakemake asks for groups only on a cluster, so no local run is held to their cores."""
        groups = groups_of(self._plan)
        # Otherwise Snakemake asks for the cores of all of a group's jobs at once,
        self._workflow.register_resource("group_cores", GROUP_CORES)
        # and puts together only the jobs that depend on each other.
        settings = self._workflow.group_settings
        settings.group_components = {
            **dict.fromkeys(groups.values(), GROUP_JOBS),
            **settings.group_components,
        }
        return groups

    def _is_or_follows_forced(self, key: str) -> bool:
        dag = self._workflow.dag
        return (
            # Another workflow's profile may ask to redo jobs that were cut short.
            (self._is_module and self._workflow.dag_settings.force_incomplete)
            or any(rule.is_producer(key) for rule in dag.forcerules)
            or not dag.forcefiles.isdisjoint([key, *self._plan.files(key)])
            or any(map(self._follows_forced, self._plan.jobs[key].sources))
        )


@cache
def _shape(features: str | None = None) -> tuple[int, int]:
    from lapweave.pipeline.store import hdf5  # late, since h5py is slow to import

    if features is None:
        return 0, 0
    Path(features).stat()  # Snakemake shows a missing file's resources as "to be determined"
    try:
        return tuple(hdf5.get(Path(features), "shape"))
    except MachineError:
        return 0, 0  # the job itself will report the damage

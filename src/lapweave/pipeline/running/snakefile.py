"""What the Snakefile needs, so that its rules hold no logic."""

import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from lapweave._utils.errors import InputError, MachineError
from lapweave._utils.files import write_text
from lapweave._utils.locations import IS_INSTALLED, PIPELINE
from lapweave.config.yaml_files import read_settings
from lapweave.pipeline.plan import LAST_RUN, saved_plan
from lapweave.pipeline.planning.resources import needs
from lapweave.pipeline.running.closing import closing_words
from lapweave.pipeline.running.commands import Commands
from lapweave.pipeline.running.slurm import poll_before_slurm_forgets
from lapweave.pipeline.store.lock import lock_folder
from lapweave.pipeline.store.stamps import keep_aside


class Pipeline:
    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        try:
            settings = _settings(workflow, config)
            self.plan, self.plan_file = saved_plan(settings, workflow.is_main_process)
        except InputError as error:
            sys.exit(f"lapweave: {error}")
        except OSError as error:
            sys.exit(
                f"lapweave: cannot write the plan: {error}. Free space or fix that, and run again"
            )
        if mirror := os.environ.get("LAPWEAVE_MIRROR"):  # relative to where the user typed it
            os.environ["LAPWEAVE_MIRROR"] = str(Path(workflow.workdir_init, mirror))
        methods = (
            workflow.deployment_settings.deployment_method if workflow.deployment_settings else ()
        )
        self.workflow = workflow
        self._forced: dict[str, bool] = {}
        self.is_module = not workflow.modifier.is_main_snakefile()
        commands = Commands(self.plan_file, any(method.name == "CONDA" for method in methods))
        self.script, self.lapweave = commands.script, commands.lapweave

    def rule_name(self, rule: str, experiment: str) -> str:
        """A valid name for one experiment's rule, which no other experiment's can equal."""
        words = {name: re.sub(r"\W", "_", name) for name in self.plan.experiments}
        twins = [name for name in words if words[name] == words[experiment]]
        return f"{rule}_{words[experiment]}" + "_" * twins.index(experiment)

    def files(self, stamp: str) -> list[str]:
        """The files of fixed names that a stamp stands for."""
        return [f"{Path(stamp).parent}/{name}" for name in self.plan.jobs[stamp]["files"]]

    def inputs(self, output: str, wildcards: Any) -> list[str]:
        self._prepare()
        key = output.format(**wildcards)
        if not Path(key).exists() and any(map(os.path.exists, self.files(key))):
            self.workflow.dag.forcefiles.add(key)  # they are another config's, whatever their times
        sources = self.plan.jobs[key]["inputs"].values()
        files = [file for source in sources for file in (source, *self.files(source))]
        # A finished job does not run again because one of its inputs was deleted.
        return list(filter(os.path.exists, files)) if self.is_settled(output, wildcards) else files

    def results(self, *rules: str) -> list[str]:
        """These rules' outputs, and the stored files that figures, archives and look-ups read."""
        stamps = [stamp for rule in rules for stamp in self.plan.outputs(rule)]
        stored = [file for stamp in stamps for file in self.plan.jobs[stamp]["inputs"].values()]
        return [*stamps, *(file for stamp in stamps for file in self.files(stamp)), *stored]

    def is_settled(self, output: str, wildcards: Any) -> bool:
        """Whether the outputs exist, and no job that leads to it is forced to run."""
        key = output.format(**wildcards)
        return all(map(os.path.exists, [key, *self.files(key)])) and not self._follows_forced(key)

    def _follows_forced(self, key: str) -> bool:
        if key not in self._forced:
            dag, outputs = self.workflow.dag, [key, *self.files(key)]
            self._forced[key] = (
                (self.is_module and self.workflow.dag_settings.force_incomplete)
                or any(rule.is_producer(key) for rule in dag.forcerules)
                or not dag.forcefiles.isdisjoint(outputs)
                or any(map(self._follows_forced, self.plan.jobs[key]["inputs"].values()))
            )
        return self._forced[key]

    @cache  # noqa: B019 (there is one pipeline, for the life of the process)
    def _prepare(self) -> None:
        """Snakemake says what it is about to do only once it builds the DAG."""
        workflow = self.workflow
        if not self.is_module:
            # Outputs appear whole or not at all, so a killed run's marks mean nothing.
            workflow.dag.ignore_incomplete = True
        if workflow.executor_plugin and workflow.is_main_process and not workflow.dryrun:
            with suppress(OSError):  # a full disk is for the jobs to report
                write_text(LAST_RUN, self.plan_file.name)

    def resource(self, name: str, output: str) -> Callable[..., int]:
        def amount(wildcards: Any, input: list[str], attempt: int = 1) -> int:
            features = next((Path(path) for path in input if "/store/features/" in path), None)
            if features and name == "threads" and not features.exists():
                return 1  # Snakemake asks again before it starts the job
            if features:
                features.stat()  # its absence shows as "to be determined"
            asked = needs(self._job(output, wildcards), features)[name]
            return asked if name == "threads" else asked * 2 ** (attempt - 1)

        return amount

    def _job(self, output: str, wildcards: Any) -> dict[str, Any]:
        return self.plan.jobs[output.format(**wildcards)]

    def start(self) -> None:
        try:
            self._lock = lock_folder()
            self._keep_users_files()
        except (MachineError, OSError) as error:
            sys.exit(f"lapweave: {error}")
        poll_before_slurm_forgets(self.workflow.scheduler._executor)

    def _keep_users_files(self) -> None:
        outputs = {str(file) for job in self.workflow.dag.needrun_jobs() for file in job.output}
        files = self.workflow.config_settings.configfiles or [_default_config()]
        config = " ".join(os.path.relpath(file) for file in files)
        for experiment in self.plan.experiments.values():
            stamps = [experiment[stage] for stage in ("summary", "figures", "report")]
            replaced = [Path(file) for s in stamps if s in outputs for file in self.files(s)]
            folder = Path(stamps[0]).parent
            if replaced and (kept := keep_aside(folder, replaced, config)):
                print(
                    f"lapweave: {folder}/ has files that {config} did not write; "
                    f"those that this run replaces are kept in {kept}/",
                    file=sys.stderr,
                )

    def finish(self) -> None:
        lines, succeeded = closing_words(self.plan)
        print(*lines, sep="\n", file=sys.stderr)
        if not succeeded:
            sys.exit(1)


def _settings(workflow: Any, config: dict[str, Any]) -> dict[str, Any]:
    given = workflow.config_settings
    is_main = workflow.modifier.is_main_snakefile()
    files, overrides = (list(given.configfiles), given.config) if is_main else ([], config)
    settings = read_settings(files, overrides)
    if (
        files
        and "experiments" not in settings
        and not settings.keys() <= {"seed", "metrics", "only"}
    ):
        return settings  # more likely a misspelling than a wish for the default experiments
    if "experiments" in settings and (files or not is_main or _is_whole(settings)):
        return settings
    return read_settings([_default_config(), *files], overrides)


def _default_config() -> Path:
    here = Path("config.yaml")
    return here if IS_INSTALLED and here.exists() else PIPELINE / "config.yaml"


def _is_whole(settings: dict[str, Any]) -> bool:
    """Whether `--config` gives experiments of its own, rather than changes to the default ones."""
    experiments = settings["experiments"]
    return isinstance(experiments, dict) and all("datasets" in e for e in experiments.values())

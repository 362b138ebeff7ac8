"""A run as the Snakefile sees it: its config, its plan, and what happens at its start and end."""

import gc
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from lapweave._utils.errors import InputError, MachineError
from lapweave._utils.files import write_text
from lapweave._utils.locations import IS_INSTALLED, PIPELINE
from lapweave.config.yaml_files import read_settings
from lapweave.pipeline.plan import LAST_RUN, MAY_REUSE
from lapweave.pipeline.planning.saving import saved_plan
from lapweave.pipeline.running.closing import closing_words
from lapweave.pipeline.running.commands import Commands, Server
from lapweave.pipeline.running.rules import Rules
from lapweave.pipeline.running.slurm import poll_before_slurm_forgets
from lapweave.pipeline.running.terminal import Terminal
from lapweave.pipeline.store.lock import lock_folder
from lapweave.pipeline.store.stamps import keep_aside


class Pipeline:
    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        gc.freeze()  # or else the collector goes through all of Snakemake, again and again
        self.workflow = workflow
        self.is_module = not workflow.modifier.is_main_snakefile()
        self._server = None if _uses_conda(workflow) else Server()
        try:
            settings = _settings(workflow, config)
            self.plan, self.plan_file = saved_plan(
                settings, workflow.is_main_process, self._warm_up
            )
        except InputError as error:
            sys.exit(f"lapweave: {error}")
        except OSError as error:
            sys.exit(
                f"lapweave: cannot write the plan: {error}. Free space or fix that, and run again"
            )
        if mirror := os.environ.get("LAPWEAVE_MIRROR"):  # relative to where the user typed it
            os.environ["LAPWEAVE_MIRROR"] = str(Path(workflow.workdir_init, mirror))
        self.commands = Commands(self.plan_file, self._server)
        self.rules = Rules(workflow, self.plan, self._prepare)
        self.terminal = Terminal(workflow, when_up_to_date=self.finish)
        if workflow.is_main_process and not (self.is_module or workflow.output_settings.dryrun):
            self.terminal.attach()

    def rule_name(self, rule: str, experiment: str) -> str:
        """A valid name for one experiment's rule, which no other experiment's can equal."""
        words = {name: re.sub(r"\W", "_", name) for name in self.plan.experiments}
        twins = [name for name in words if words[name] == words[experiment]]
        return f"{rule}_{words[experiment]}" + "_" * twins.index(experiment)

    def _warm_up(self) -> None:
        """A new plan means work, so the jobs' libraries load on another core while it is made."""
        if self._server and not (self.is_module or self.workflow.output_settings.dryrun):
            self._server.start()

    def _prepare(self) -> None:
        """Runs as the DAG is built, when Snakemake first knows whether this is a real run."""
        workflow = self.workflow
        if not self.is_module:
            # Outputs are written atomically, so a killed run leaves no incomplete file.
            workflow.dag.ignore_incomplete = True
        if workflow.is_main_process:  # a cluster's jobs inherit this, and are themselves all forced
            is_forced = workflow.dag.forcerules or workflow.dag.forcefiles
            os.environ[MAY_REUSE] = "" if is_forced else "1"
        if workflow.executor_plugin and workflow.is_main_process and not workflow.dryrun:
            with suppress(OSError):  # a full disk is for the jobs to report
                write_text(LAST_RUN, self.plan_file.name)

    def start(self) -> None:
        try:
            self._lock = lock_folder()
            self._keep_users_files()
        except (MachineError, OSError) as error:
            sys.exit(f"lapweave: {error}")
        scheduler = self.workflow.scheduler
        poll_before_slurm_forgets(scheduler._executor)
        # Snakemake's default limit is there to spare a cluster's controller. Its timers wake the
        # scheduler again after every job, and keep the process alive for a second after the last.
        limit = scheduler.job_rate_limiter
        if self.workflow.local_exec and limit and (limit.max_jobs, limit.timespan) == (100, 1):
            scheduler.job_rate_limiter = None

    def _keep_users_files(self) -> None:
        outputs = {str(file) for job in self.workflow.dag.needrun_jobs() for file in job.output}
        files = self.workflow.config_settings.configfiles or [_default_config()]
        config = " ".join(os.path.relpath(file) for file in files)
        for name, stamps in self.plan.experiments.items():
            running = outputs.intersection(stamps.values())
            replaced = [Path(file) for stamp in running for file in self.plan.files(stamp)]
            folder = Path("results", name)
            if replaced and (kept := keep_aside(folder, replaced, config)):
                print(
                    f"lapweave: {folder}/ has files that {config} did not write; "
                    f"those that this run replaces are kept in {kept}/",
                    file=sys.stderr,
                )

    def finish(self) -> None:
        self.terminal.close()
        lines, succeeded = closing_words(self.plan)
        print(*lines, sep="\n", file=sys.stderr)
        if not succeeded:
            sys.exit(1)


def _uses_conda(workflow: Any) -> bool:
    deployment = workflow.deployment_settings
    return bool(deployment) and any(way.name == "CONDA" for way in deployment.deployment_method)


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

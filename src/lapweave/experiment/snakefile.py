"""What the Snakefile needs, so that its rules hold no logic."""

import json
import os
import re
import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lapweave.errors import InputError, MachineError
from lapweave.experiment.lock import lock_folder
from lapweave.experiment.plan import saved_plan
from lapweave.experiment.reading import read_settings
from lapweave.experiment.resources import needs
from lapweave.home import IS_INSTALLED, PACKAGE, PIPELINE


@dataclass
class Command:
    """Not a string, so that Snakemake does not rerun a job when only its command's paths change."""

    words: list[str]

    def __str__(self) -> str:
        return shlex.join(self.words)


class Pipeline:
    RESULTS = ("scores.csv", "summary.csv", "table.tex", "manifest.json", "figures")

    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        try:
            self.plan, self.plan_file = saved_plan(_settings(workflow, config))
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
        self.in_conda = any(method.name == "CONDA" for method in methods)

        # The command runs Snakemake itself, so it stays in this environment.
        self.lapweave = self._python(False, "-m", "lapweave")

    def script(self, name: str) -> Command:
        script = PIPELINE / "workflow" / "scripts" / f"{name}.py"
        return self._python(self.in_conda, str(script), str(self.plan_file))

    def _python(self, in_conda: bool, *arguments: str) -> Command:
        paths = [self._package_alone(), None if in_conda else os.environ.get("PYTHONPATH")]
        python = "python" if in_conda else sys.executable
        return Command(
            ["env", f"PYTHONPATH={os.pathsep.join(filter(None, paths))}", python, "-P", *arguments]
        )

    def _package_alone(self) -> str:
        """A folder that holds lapweave and nothing else, so that conda jobs borrow nothing."""
        if not IS_INSTALLED:
            return str(PACKAGE.parent)
        if not self.in_conda:
            return ""
        link = Path(".snakemake/lapweave-path/lapweave").absolute()
        if link.resolve() != PACKAGE:
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(PACKAGE)
        return str(link.parent)

    def rule_name(self, rule: str, experiment: str) -> str:
        """A valid name for one experiment's rule, which no other experiment's can equal."""
        words = {name: re.sub(r"\W", "_", name) for name in self.plan.experiments}
        twins = [name for name in words if words[name] == words[experiment]]
        return f"{rule}_{words[experiment]}" + "_" * twins.index(experiment)

    def inputs(self, output: str, wildcards: Any) -> list[str]:
        return list(self._job(output, wildcards)["inputs"].values())

    def summary_inputs(self) -> list[str]:
        """Figures, archives and look-ups read these too, so a run restores any that are missing."""
        summaries = [self.plan.jobs[output] for output in self.plan.outputs("summarize")]
        return [file for job in summaries for file in job["inputs"].values()]

    def is_settled(self, output: str, wildcards: Any) -> bool:
        flags = "forcerun", "forceall", "forcetargets", "force_incomplete"
        is_forcing = any(getattr(self.workflow.dag_settings, flag) for flag in flags)
        return not is_forcing and Path(output.format(**wildcards)).exists()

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

    def lock(self) -> None:
        try:
            self._lock = lock_folder()
        except MachineError as error:
            sys.exit(f"lapweave: {error}")

    def closing_words(self) -> None:
        for name, experiment in self.plan.experiments.items():
            if Path(experiment["summary"]).exists():
                folder = Path("results", name)
                failed = json.loads((folder / "manifest.json").read_bytes())["failed"]
                causes = "; the `status` column of scores.csv says why" if failed else ""
                print(
                    f"{folder}/: {failed} of {experiment['cells']} cells failed{causes}",
                    file=sys.stderr,
                )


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
    default = (
        Path("config.yaml")
        if IS_INSTALLED and Path("config.yaml").exists()
        else PIPELINE / "config.yaml"
    )
    return read_settings([default, *files], overrides)


def _is_whole(settings: dict[str, Any]) -> bool:
    """Whether `--config` gives experiments of its own, rather than changes to the default ones."""
    experiments = settings["experiments"]
    return isinstance(experiments, dict) and all("datasets" in e for e in experiments.values())

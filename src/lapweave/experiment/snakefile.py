"""What the Snakefile needs, so that its rules hold no logic."""

import fcntl
import json
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lapweave.errors import InputError
from lapweave.experiment.plan import saved_plan
from lapweave.experiment.reading import read_settings
from lapweave.experiment.resources import needs
from lapweave.home import IS_INSTALLED, PACKAGE, PIPELINE


class Pipeline:
    RESULTS = ("scores.csv", "summary.csv", "table.tex", "manifest.json", "figures")

    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        try:
            self.settings = _settings(workflow, config)
            self.plan, self.plan_file = saved_plan(self.settings)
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
        self.in_conda = any(method.name == "CONDA" for method in methods)
        self.python = "python" if self.in_conda else sys.executable
        self.python_path = os.pathsep.join(
            filter(
                None,
                [
                    self._package_alone(),
                    os.environ.get("PYTHONPATH") if not self.in_conda else None,
                ],
            )
        )
        self.scripts = PIPELINE / "workflow" / "scripts"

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

    def inputs(self, output: str) -> Callable[[Any], list[str]]:
        return lambda wildcards: list(self._job(output, wildcards)["inputs"].values())

    def resource(self, name: str, output: str) -> Callable[..., int]:
        def amount(wildcards: Any, input: list[str], attempt: int = 1) -> int:
            features = next((Path(path) for path in input if "/store/features/" in path), None)
            if features:
                features.stat()  # its absence tells Snakemake to ask again once the file is made
            asked = needs(self._job(output, wildcards), features)[name]
            return asked if name == "threads" else asked * 2 ** (attempt - 1)

        return amount

    def _job(self, output: str, wildcards: Any) -> dict[str, Any]:
        return self.plan.jobs[output.format(**wildcards)]

    def lock(self) -> None:
        """One run at a time in a folder. Unlike Snakemake's lock, this one dies with its process."""
        self._lock = (self.plan_file.parent.parent / "lock").open("w")
        try:
            fcntl.lockf(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            sys.exit(
                f"lapweave: another run holds {self._lock.name}; wait for it to end, and run again"
            )
        except OSError:
            print(
                "lapweave: this file system has no locks; start one run at a time", file=sys.stderr
            )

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

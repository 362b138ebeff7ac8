"""A small project in a temporary folder, run through real Snakemake."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from unittest.mock import patch

import pandas as pd
from helpers import blobs

from lapweave.pipeline.jobs import job
from lapweave.pipeline.planning.planner import make_plan

ROOT = Path(__file__).parents[1]
STORING_RULES = ("featurize", "splits", "neighbors", "matrices", "evaluate")
TRACKED = [
    "Snakefile",
    "config.yaml",
    "pyproject.toml",
    "README.md",
    "data/catalog.toml",
    "envs",
    "profiles",
    "src",
    "workflow",
]


def copy_checkout(target):
    """With its times, so that numba's cache stays valid."""
    for name in TRACKED:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy2)(ROOT / name, target / name)
    return target


def write_table(path, seed=0):
    X, y = blobs(60, d=3, spread=2, seed=seed)
    pd.DataFrame(X, columns=["a", "b", "c"]).assign(label=[f"c{i}" for i in y]).to_csv(
        path, index=False
    )


def small_config(**experiment):
    base = {"datasets": ["own"], "methods": ["lap", "tcpa"], "repeats": 3, "sweep": {"k": [4, 6]}}
    return {"datasets": {"own": {"table": "own.csv"}}, "experiments": {"e": base | experiment}}


def run_here(config, rules=STORING_RULES):
    """Run the missing jobs of these rules in this process and folder, and return the plan."""
    plan = make_plan(config)
    Path("plan.json").write_text(plan.as_json())
    job._read_plan.cache_clear()
    for output, planned in plan.jobs.items():
        if planned.rule in rules and not Path(output).exists():
            with patch.object(sys, "argv", ["", "plan.json", output]):
                runpy.run_path(str(ROOT / f"workflow/scripts/{planned.rule}.py"))
    return plan


def summarize_here(config):
    """The same, up to the tables."""
    return run_here(config, (*STORING_RULES, "summarize"))


class Project:
    def __init__(self, folder, config=None, checkout=ROOT):
        self.folder, self.checkout, self.config = folder, checkout, config or small_config()
        folder.mkdir(exist_ok=True)
        if not (folder / "own.csv").exists():
            write_table(folder / "own.csv")

    @property
    def experiment(self):
        return self.config["experiments"]["e"]

    def copy(self, folder):
        shutil.copytree(self.folder, folder, symlinks=True)
        return Project(folder, json.loads(json.dumps(self.config)), self.checkout)

    def command(self, *flags):
        (self.folder / "config.yaml").write_text(json.dumps(self.config))
        snakefile = ["--snakefile", str(self.checkout / "Snakefile")]
        return [
            sys.executable,
            "-m",
            "snakemake",
            "--configfile",
            "config.yaml",
            *snakefile,
            "--cores",
            "2",
            *flags,
        ]

    def attempt(self, *flags, **environment):
        return run(self.command(*flags), self.folder, check=False, **environment)

    def run(self, *flags, **environment):
        """The jobs that ran, as `rule` or `rule:stem` without the hash."""
        output = run(self.command("--printshellcmds", *flags), self.folder, **environment).stdout
        logs = re.findall(
            r"^\s+log: results/logs/(\w+)/(.+?)(?:-[0-9a-f]{16})?\.log", output, re.MULTILINE
        )
        return sorted(f"{rule}:{stem}" for rule, stem in logs)

    def scores(self, name="scores"):
        return pd.read_csv(self.folder / "results" / "e" / f"{name}.csv")

    def lapweave(self, *arguments, check=True, **environment):
        return run(
            [sys.executable, "-m", "lapweave", *arguments],
            self.folder,
            check,
            PYTHONPATH=str(self.checkout / "src"),
            **environment,
        )


def run(command, folder, check=True, **environment):
    command = list(map(str, command))
    if command[:3] == [sys.executable, "-m", "snakemake"] and not environment:
        done = _forked_snakemake(command, folder)
    else:
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        done = subprocess.run(command, cwd=folder, env=os.environ | environment, **streams)
    assert not (check and done.returncode), done.stdout[-4000:]
    return done


def _forked_snakemake(command, folder):
    server = _snakemake_server()
    with NamedTemporaryFile("r") as output:
        request = [command[3:], str(Path(folder).resolve()), dict(os.environ), output.name]
        print(json.dumps(request), file=server.stdin, flush=True)
        return subprocess.CompletedProcess(command, int(server.stdout.readline()), output.read())


@cache
def _snakemake_server():
    """It ends when this process does, which closes its input."""
    script = Path(__file__).with_name("snakemake_server.py")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, script], cwd=ROOT, **pipes)

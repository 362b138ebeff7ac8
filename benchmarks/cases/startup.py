"""The fixed costs: of a job, of a run with nothing to do, of the command, and of compiling."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from cases.measuring import measure, report
from lapweave._utils.locations import PIPELINE
from lapweave.pipeline.plan import PLANS, Plan

TINY = """
datasets: {tiny: {base: circles, per_class: 50}}
experiments: {e: {datasets: tiny, methods: tcpa}}
"""
FIRST_FIT = """
import lapweave, numpy
X = numpy.random.default_rng(0).normal(size=(2000, 20))
lapweave.transduce(lapweave.build_matrix("lap", X), numpy.r_[0, 1, numpy.full(1998, -1)])
"""
SNAKEMAKE = ["-m", "snakemake", "--cores", "1"]


def python(*arguments, repeats=5, **variables):
    def run():
        subprocess.run(
            [sys.executable, *arguments],
            check=True,
            capture_output=True,
            env=os.environ | variables,
        )

    return replace(measure(run, repeats)[1], peak=0)


def latest_plan():
    path = max(PLANS.glob("*.json"), key=os.path.getmtime)
    return path, Plan.read(path)


with TemporaryDirectory() as folder:
    os.chdir(folder)
    Path("tiny.yaml").write_text(TINY)
    workflow = [*SNAKEMAKE, "--snakefile", PIPELINE / "Snakefile", "--configfile"]
    python(*workflow, "tiny.yaml", "--until", "summarize_e", repeats=1)
    (path, plan), imports = (
        latest_plan(),
        python("-c", "import numpy, scipy.sparse.linalg, h5py, numba"),
    )
    for rule in ("matrices", "evaluate"):
        cost = python(PIPELINE / f"workflow/scripts/{rule}.py", path, *plan.outputs(rule))
        report(
            f"one `{rule}` job on 150 points",
            "importing NumPy, SciPy, h5py, numba",
            "≤ 1.5",
            cost,
            imports,
        )

    # A run with nothing to do opens only overviews and manifests, so the tiny run's files and
    # empty ones can stand for the study's.
    study = [*workflow, PIPELINE / "workflow/studies/patch-alignment.yaml"]
    python(*study, "--dry-run", repeats=1)
    _, plan = latest_plan()
    shown = [file for output in plan.jobs for file in plan.files(output)]
    for output in map(Path, [*plan.jobs, *shown]):
        output.parent.mkdir(parents=True, exist_ok=True)
        tiny = Path("results/e", output.name)
        output.write_bytes(tiny.read_bytes() if tiny.exists() else b"")
    Path("Snakefile").write_text("rule all:\n    input: 'Snakefile'\n")
    start = python(*SNAKEMAKE, repeats=3)
    report(
        f"a finished study of {len(plan.jobs)} jobs, again",
        "Snakemake with one rule",
        "≤ 2",
        python(*study, repeats=3),
        start,
    )
    report(
        "`lapweave --help`",
        "Snakemake with one rule",
        "≤ 0.25",
        python("-m", "lapweave", "--help"),
        start,
    )
    report(
        "a first search and solve, which compiles",
        "",
        "",
        python("-c", FIRST_FIT, repeats=1, NUMBA_CACHE_DIR=folder),
    )

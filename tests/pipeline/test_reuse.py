"""A longer sweep computes only what is new. These tests run the jobs' scripts in this process."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from project import run_here, small_config, write_table

from lapweave.core import graph
from lapweave.core.method import Method
from lapweave.pipeline.jobs import relatives
from lapweave.pipeline.plan import MAY_REUSE
from lapweave.pipeline.planning.planner import make_plan
from lapweave.pipeline.store import hdf5


@pytest.fixture
def run_jobs(in_tmp, monkeypatch):
    """Runs the missing jobs up to the curves, and gives the k of each matrix and each fit."""
    write_table("own.csv")
    table = pd.read_csv("own.csv")
    pd.concat([table, table[:3]]).to_csv("own.csv", index=False)  # copies share a node
    monkeypatch.setenv(MAY_REUSE, "1")
    built, fitted = set(), set()
    build, fit = graph._build, Method.fit
    monkeypatch.setattr(graph, "_build", lambda *a, **o: built.add(o.get("k")) or build(*a, **o))
    monkeypatch.setattr(Method, "fit", lambda *a: fitted.add(a[3].get("k")) or fit(*a))

    def run(ks, **experiment):
        built.clear()
        fitted.clear()
        settings = {"methods": ["tcpa"], "sweep": {"k": ks}} | experiment
        run.plan = run_here(small_config(**settings))
        return sorted(built), sorted(fitted)

    return run


def curve(plan):
    names = ["rows", "predicted", "scored"]
    rows, *arrays = hdf5.get_all(Path(*plan.outputs("evaluate")), names)
    return [row | {"seconds": 0} for row in rows], arrays


def delete(*folders):
    for folder in folders:
        for file in Path("results/store", folder).iterdir():
            file.unlink()


@pytest.mark.parametrize(
    "experiment",
    [
        {"metrics": ["map", "ap"], "set": {"labeled": [2, 5]}},
        {"train": "70%"},
        {"tune": {"mu": [0.1, 10]}},
    ],
)
def test_a_longer_sweep_computes_only_its_new_value_and_equals_a_fresh_run(run_jobs, experiment):
    run_jobs([4, 8], **experiment)
    assert run_jobs([4, 6, 8], **experiment) == ([6], [6])
    extended = curve(run_jobs.plan)
    delete("curves")
    assert run_jobs([4, 6, 8], **experiment)[1] == [4, 6, 8]
    np.testing.assert_equal(curve(run_jobs.plan), extended)
    delete("curves", *([] if "tune" in experiment else ["matrices"]))
    assert run_jobs([4, 6, 8], **experiment) == ([4, 6, 8], [4, 6, 8])
    np.testing.assert_equal(curve(run_jobs.plan), extended)


def test_cells_are_gathered_from_several_files(run_jobs):
    run_jobs([4])
    run_jobs([6])
    assert run_jobs([6, 4]) == ([], [])


@pytest.mark.parametrize(
    "change", [{"seed": 1}, {"set": {"labeled": 3}}, {"metrics": ["map"]}, {"set": {"mu": 2}}]
)
def test_no_cell_is_reused_under_other_settings(run_jobs, change):
    run_jobs([4])
    assert run_jobs([4, 6], **change)[1] == [4, 6]


def test_nothing_is_reused_from_other_data_other_libraries_or_a_damaged_file(run_jobs, monkeypatch):
    run_jobs([4])
    write_table("own.csv", seed=1)
    assert run_jobs([4, 5]) == ([4, 5], [4, 5])
    for output in run_jobs.plan.outputs("matrices") + run_jobs.plan.outputs("evaluate"):
        Path(output).write_bytes(Path(output).read_bytes()[:500])
    assert run_jobs([4, 6]) == ([4, 6], [4, 6])
    monkeypatch.setattr(relatives, "environment", lambda: {"packages": {"scipy": "99"}})
    assert run_jobs([4, 7]) == ([4, 7], [4, 7])


def test_a_cell_whose_matrix_met_a_passing_failure_is_computed_again(run_jobs, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(graph, "_call", lambda *_: sys.exit("busy"))
        run_jobs([4])
    assert run_jobs([4]) == ([4], [4])
    assert {row["status"] for row in curve(run_jobs.plan)[0]} == {"ok"}


def test_a_plugins_jobs_reuse_nothing(in_tmp):
    Path("stateful.py").write_text(
        "from lapweave import learner\nlearner('stateful')(lambda graph, y: graph.X)\n"
    )
    experiment = {"datasets": "digits", "methods": "lap+stateful"}
    plan = make_plan({"plugins": ["stateful.py"], "experiments": {"e": experiment}})
    assert {job.rule for job in plan.jobs.values() if job.family} == {"matrices"}


def test_a_run_reuses_cells_unless_it_forces_a_job(project):
    def seconds(k):
        """Of each stored curve's cells at this k. Only a copy takes exactly as long."""
        files = project.folder.glob("results/store/curves/*.h5")
        rows = [row for file in files for row in hdf5.get(file, "rows")]
        return {row["seconds"] for row in rows if row["value"] == k}

    before = seconds("4")
    project.experiment["sweep"]["k"].append(8)
    project.run("scores")
    assert seconds("4") == before
    project.run("scores", "--forcerun", "evaluate")
    assert len(seconds("4") - before) == 2

"""Clusters' limits, clocks, and places where nothing can be written."""

import asyncio
import os
import shutil
import sys
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest
from project import ROOT, run

from lapweave._utils import clock
from lapweave._utils.files import digest_file, files_at_risk
from lapweave._utils.memory import memory_limit
from lapweave._utils.threads import thread_count
from lapweave.numerics.compiling import compiled
from lapweave.pipeline.planning.planner import make_plan
from lapweave.pipeline.planning.resources import request_for_points
from lapweave.pipeline.running.slurm import poll_before_slurm_forgets


def test_imports_and_compiling_are_not_on_a_methods_clock(monkeypatch):
    cpu = SimpleNamespace(seconds=0.0)
    monkeypatch.setattr(clock, "process_time", lambda: cpu.seconds)

    def slow_import(*arguments):
        cpu.seconds += 10

    started = clock.work_seconds()
    with monkeypatch.context() as patch:
        patch.setattr("builtins.__import__", slow_import)
        with clock.work_seconds.skipping_imports():
            cpu.seconds += 1
            __import__("anything")
    assert clock.work_seconds() - started == pytest.approx(1)

    # Now each reading takes a second, so the time between a pause's two readings shows.
    ticks = count(100)
    monkeypatch.setattr(clock, "process_time", lambda: next(ticks))
    started = clock.work_seconds()
    assert compiled()(lambda: 7)() == 7
    assert clock.work_seconds() - started < next(ticks) - 101


def test_only_methods_that_say_they_are_dense_ask_for_dense_memory(in_tmp):
    (in_tmp / "mine.py").write_text(
        "from lapweave import regularizer\n"
        "regularizer('my_dense', dense_up_to=float('inf'))(lambda X, neighbors: X @ X.T)\n"
    )
    experiment = {"datasets": "digits", "methods": ["lap", "plap", "my_dense"]}
    plan = make_plan({"plugins": ["mine.py"], "experiments": {"e": experiment}})
    large = {
        Path(output).name.rpartition("-")[0]
        for rule in ("splits", "neighbors", "matrices")
        for output in plan.outputs(rule)
        if request_for_points(plan.jobs[output].cost, 8000, 10).mem_mb > 1200
    }
    assert large == {"digits-plap", "digits-my_dense"}


def test_threads_follow_the_cores_that_the_process_may_use(monkeypatch):
    for variable in ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {4, 5, 6})
    assert thread_count() == 3


def test_the_memory_limit_follows_slurms_memory_per_cpu(monkeypatch):
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "100")
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "3")
    assert memory_limit() == 300 * 2**20


def test_slurm_is_asked_again_before_it_forgets_a_finished_job(monkeypatch):
    from snakemake_executor_plugin_slurm import Executor, job_status_query

    executor, pauses = object.__new__(Executor), []
    executor.next_seconds_between_status_checks = 180
    monkeypatch.setattr(job_status_query, "get_min_job_age", lambda: 15)
    monkeypatch.setattr(asyncio, "sleep", pauses.append)
    poll_before_slurm_forgets(executor)
    executor.sleep()
    assert pauses == [5]


def test_the_package_works_where_no_cache_can_be_written(tmp_path):
    unwanted = shutil.ignore_patterns("__pycache__")
    package = shutil.copytree(ROOT / "src/lapweave", tmp_path / "lapweave", ignore=unwanted)
    # Files stand where the folders would go, which stops root too.
    for folder in [package, *filter(os.path.isdir, list(package.rglob("*")))]:
        (folder / "__pycache__").touch()
    (home := tmp_path / "home").touch()
    program = "import lapweave; print(lapweave.nearest_neighbors([[0], [1], [3]], 1)[0].ravel())"
    places = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "NUMBA_CACHE_DIR": ""}
    assert run([sys.executable, "-c", program], tmp_path, **places).stdout == "[1 0 1]\n"


def test_a_path_may_be_replaced_only_if_it_holds_no_input_and_nothing_of_the_users(tmp_path):
    ours, edited, theirs = files = [tmp_path / name for name in ("a", "b", "c")]
    for file in files:
        file.write_text("as written")
    written = {file: digest_file(file) for file in (ours, edited)}
    edited.write_text("edited")
    assert files_at_risk(tmp_path, written=written) == [edited, theirs]
    assert files_at_risk(tmp_path / "new/../a", inputs=[ours]) == [ours]
    assert files_at_risk(ours, inputs=[edited]) == []

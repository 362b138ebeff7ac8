import json
import os
import random
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest
from project import Project, run, small_config

from lapweave._utils.errors import InputError
from lapweave.core.plugins import load_plugins
from lapweave.pipeline.jobs.job import Job
from lapweave.pipeline.plan import Plan


def stored(project):
    return {
        file: file.stat().st_mtime_ns for file in project.folder.glob("results/store/*/[!.]*.h5")
    }


def start(project, *flags):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(
        project.command(*flags), cwd=project.folder, start_new_session=True, **quiet
    )


def wait_until(condition, process):
    while not condition() and process.poll() is None:
        time.sleep(0.01)


def test_a_run_killed_at_random_moments_finishes_and_loses_nothing(finished, tmp_path):
    project, rng, complete = Project(tmp_path), random.Random(0), {}
    for files in (1, 3, 5):
        process = start(project)
        wait_until(lambda files=files: len(stored(project)) >= files, process)
        time.sleep(rng.uniform(0, 0.3))
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        complete = stored(project) | complete
    project.run()
    assert stored(project).items() >= complete.items()
    pd.testing.assert_frame_equal(project.scores(), finished.scores())


@pytest.mark.parametrize("damage", ["truncated", "one byte changed"])
def test_a_damaged_file_is_named_with_its_cure(project, damage):
    before, file = project.scores(), next(project.folder.glob("results/store/features/*.h5"))
    content = file.read_bytes()
    first_feature = (
        pd.read_csv(project.folder / "own.csv", float_precision="round_trip")["a"]
        .to_numpy()[:1]
        .tobytes()
    )
    file.write_bytes(
        content[: len(content) // 2]
        if damage == "truncated"
        else content.replace(first_feature, b"\1" + first_feature[1:])
    )
    project.experiment["methods"].append("knn")
    done = project.attempt("scores")
    assert (
        done.returncode
        and f"{file.name} is damaged or missing; delete it and run again" in done.stdout
    )
    file.unlink()
    project.run("scores")
    after = project.scores().query("method != 'knn'")
    assert after["accuracy"].tolist() == before["accuracy"].tolist()


def test_a_deleted_stored_file_is_made_again(project):
    next(project.folder.glob("results/store/splits/*")).unlink()
    assert "splits:own" in project.run("scores")
    assert "Archived e" in project.lapweave("archive", "--output", "a.zip").stdout


def test_deleted_scores_are_written_again_and_the_figures_stay(project):
    (project.folder / "results/e/scores.csv").unlink()
    assert project.run() == ["summarize:e"]


def test_a_second_run_in_the_folder_is_turned_away(project):
    (project.folder / "slow.py").write_text(
        "import os, time\nfrom lapweave import learner\n"
        "@learner('slow', matrix='unused')\ndef slow(graph, y):\n"
        "    open('waiting', 'w').close()\n"
        "    while not os.path.exists('go'): time.sleep(0.05)\n"
        "    return graph.X[:, :3]\n"
    )
    project.config["plugins"], project.experiment["methods"] = ["slow.py"], ["lap", "slow"]
    first = start(project, "scores")
    wait_until((project.folder / "waiting").exists, first)
    second, cleaning = project.attempt("scores"), project.lapweave("clean", check=False)
    (project.folder / "go").touch()
    assert first.wait() == 0
    for refused in (second, cleaning):
        assert refused.returncode and "another run holds results/store/lock" in refused.stdout
    assert project.run("scores") == [] and (project.scores()["status"] == "ok").all()


def test_data_that_changes_before_its_job_is_not_stored_under_the_old_name(project):
    path = max(project.folder.glob("results/store/plans/*.json"))
    (output,) = Plan.read(path).outputs("featurize")
    (project.folder / "own.csv").write_text("a,label\n1,x\n2,y\n")
    script = project.checkout / "workflow/scripts/featurize.py"
    done = run([project.command()[0], script, path, output], project.folder, check=False)
    assert "own.csv changed during the run; run again" in done.stdout


@pytest.mark.parametrize("is_undone", [False, True])
def test_data_that_changes_while_its_job_runs_is_not_stored(project, monkeypatch, is_undone):
    monkeypatch.chdir(project.folder)
    plan = Plan.read(max(Path("results/store/plans").glob("*.json")))
    job, table = Job(plan, *plan.outputs("featurize"), Path("elsewhere")), Path("own.csv")
    job.check_sources()
    with pytest.raises(InputError, match=r"own\.csv changed during the run"), job.storing():
        original = table.read_text()
        table.write_text("a,label\n1,x\n")
        if is_undone:
            table.write_text(original)
    assert not job.output.exists()


def test_every_table_and_figure_is_restored(project):
    folder = project.folder / "results/e"
    lost = [folder / name for name in ("timing.csv", "ranks.csv", "figures/curves-k.pdf")]
    for file in lost:
        file.unlink()
    assert project.run() == ["plot:e", "summarize:e"]
    assert all(file.exists() for file in lost) and not (folder / "replaced").exists()


def with_plugin(project, body):
    (project.folder / "mine.py").write_text(
        "import os, sys, time\nfrom lapweave import learner\n"
        f"@learner('mine', matrix='unused')\ndef mine(graph, y):\n    {body}\n"
        "    return graph.X[:, :3]\n"
    )
    project.config["plugins"], project.experiment["methods"] = ["mine.py"], ["lap", "mine"]


@pytest.mark.parametrize("failure", ["raise RuntimeError('CUDA out of memory')", "sys.exit(0)"])
def test_a_failure_that_may_pass_fails_the_run_is_logged_and_is_tried_again(project, failure):
    with_plugin(project, f"if os.path.exists('busy'): {failure}")
    (project.folder / "busy").touch()
    done = project.attempt("scores")
    (status,) = set(project.scores().query("method == 'mine'")["status"])
    (log,) = project.folder.glob("results/logs/evaluate/own-mine*")
    assert done.returncode and "next run tries them again" in done.stdout
    assert status.endswith("(mine.py, line 5)") and "Traceback" in log.read_text()
    (project.folder / "busy").unlink()
    assert project.run("scores") == ["evaluate:own-mine-none", "summarize:e"]
    assert set(project.scores()["status"]) == {"ok"} and project.run("scores") == []


def test_a_run_whose_every_cell_fails_is_no_success(project):
    project.experiment.update(methods=["lap"], sweep={"k": [60]})
    done = project.attempt("scores")
    assert done.returncode and "3 of 3 cells failed; the first failed: k must be" in done.stdout


def test_a_plugin_that_exits_as_it_loads_is_an_error(tmp_path):
    (tmp_path / "leaves.py").write_text("import sys\nsys.exit(0)\n")
    with pytest.raises(InputError, match=r"SystemExit: 0 \(leaves\.py, line 2\)"):
        load_plugins([str(tmp_path / "leaves.py")])


def test_a_job_ends_with_its_killed_run(project):
    with_plugin(project, "open(f'job-{os.getpid()}', 'w'); time.sleep(60)")
    process = start(project, "scores")
    wait_until(lambda: any(project.folder.glob("job-*")), process)
    job = psutil.Process(int(next(project.folder.glob("job-*")).name[4:]))
    process.kill()
    process.wait()
    deadline = time.monotonic() + 30
    with suppress(psutil.NoSuchProcess):
        while job.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.02)


def test_files_that_the_user_made_or_edited_are_never_lost(tmp_path):
    project, folder = (
        Project(tmp_path, small_config(methods=["knn"], sweep={})),
        tmp_path / "results/e",
    )
    (folder / "figures").mkdir(parents=True)
    for name in ("figures/by-hand.png", "figures/box.pdf", "summary.csv"):
        (folder / name).write_text("a week of work")
    project.run()
    (kept,) = folder.glob("replaced/*")
    for file in (folder / "figures/by-hand.png", kept / "figures/box.pdf", kept / "summary.csv"):
        assert file.read_text() == "a week of work"

    (folder / "table.tex").write_text("polished")
    (folder / "figures/box.png").write_text("retouched")
    project.experiment["seed"] = 1
    project.run("scores")
    assert [file.read_text() for file in folder.glob("replaced/*/table.tex")] == ["polished"]
    # The old seed's figures and report go, since they no longer show these scores.
    assert sorted(file.name for file in folder.glob("figures/*")) == ["box.png", "by-hand.png"]
    assert not (folder / "report.html").exists()


def test_another_config_with_the_same_experiment_keeps_the_first_ones_results(project):
    folder = project.folder / "results/e"
    before = {name: (folder / name).read_bytes() for name in ("scores.csv", "report.html")}
    (project.folder / "other.yaml").write_text(json.dumps(small_config(methods=["lap"])))
    said = project.lapweave("run", "other.yaml", "scores").stdout
    (kept,) = folder.glob("replaced/*")
    assert str(kept.relative_to(project.folder)) in said
    assert {name: (kept / name).read_bytes() for name in before} == before


@pytest.mark.system
@pytest.mark.parametrize("kilobytes", [130, 200])
def test_a_full_disk_ends_in_a_message_and_then_in_the_same_scores(finished, tmp_path, kilobytes):
    project = Project(tmp_path)
    (results := tmp_path / "results").mkdir()
    run(["mount", "-t", "tmpfs", "-o", f"size={kilobytes}k", "tmpfs", results], tmp_path)
    try:
        done = project.attempt()
        assert (
            done.returncode
            and "No space left on device" in done.stdout
            and "run again" in done.stdout
        )
        run(["mount", "-o", "remount,size=20m", results], tmp_path)
        project.run()
        pd.testing.assert_frame_equal(project.scores(), finished.scores())
    finally:
        run(["umount", results], tmp_path)

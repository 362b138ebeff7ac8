import os
import random
import signal
import subprocess
import time

import pandas as pd
import pytest
from project import Project, run

from lapweave.experiment.plan import Plan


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


def test_data_that_changes_during_a_run_is_not_stored_under_the_old_name(project):
    path = max(project.folder.glob("results/store/plans/*.json"))
    (output,) = Plan.read(path).outputs("featurize")
    (project.folder / "own.csv").write_text("a,label\n1,x\n2,y\n")
    script = project.checkout / "workflow/scripts/featurize.py"
    done = run([project.command()[0], script, path, output], project.folder, check=False)
    assert "own.csv changed during the run; run again" in done.stdout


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

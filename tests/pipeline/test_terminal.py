"""What a run shows on the screen."""

from lapweave.pipeline.running import terminal

WARNS = """
import warnings
from lapweave import learner

@learner("mine")
def mine(graph, y):
    warnings.warn("this is approximate")
    print("chatter")
    return graph.X[:, :3]
"""


def test_a_run_shows_each_warning_once_then_the_finding_and_logs_the_rest(project):
    (project.folder / "mine.py").write_text(WARNS)
    project.config["plugins"] = ["mine.py"]
    project.experiment["methods"] += ["lap+mine", "tcpa+mine"]
    done = project.attempt()
    said = done.stdout
    assert done.returncode == 0 and len(said.splitlines()) < 40
    assert said.count("UserWarning: this is approximate") == 1 and "chatter" not in said
    assert "On own, " in said and said.endswith("Report: results/e/report.html\n")
    mean = 100 * project.scores().query("method == 'tcpa'")["accuracy"].mean()
    assert ["tcpa", f"{mean:.1f}"] in [line.split() for line in said.splitlines()]
    assert "rule evaluate:" in max(project.folder.glob(".snakemake/log/*")).read_text()
    assert "chatter" in next(project.folder.glob("results/logs/evaluate/own-lap+mine*")).read_text()


def test_a_run_with_nothing_to_do_ends_as_the_one_that_did_the_work(project):
    project.experiment.update(methods=["lap"], sweep={"k": [60]})
    first, again = project.attempt("scores"), project.attempt("scores")
    assert first.returncode == again.returncode == 1
    assert all("On own, every cell failed." in done.stdout for done in (first, again))


def test_a_failed_job_shows_its_message_and_its_log(project):
    (project.folder / "own.csv").write_text("a,b\n1,2\n3,4\n")
    said = project.attempt().stdout
    assert "lapweave: " in said and "Its log: results/logs/featurize/own-" in said
    assert "CalledProcessError" not in said and len(said.splitlines()) < 15


def test_progress_in_a_file_takes_a_few_lines_with_the_time_left(monkeypatch, capsys):
    clock = [0]
    monkeypatch.setattr(terminal, "monotonic", lambda: clock[0])
    progress = terminal.Progress(1000)
    for done in range(1, 1001):
        clock[0] = 6 * done
        progress.advance_to(done)
    lines = capsys.readouterr().err.splitlines()
    assert len(lines) == 8 and lines[3] == "500 of 1000 jobs done, about 50:00 left"

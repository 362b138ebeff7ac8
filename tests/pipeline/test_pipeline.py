import json
import re
import sys
from base64 import urlsafe_b64encode

import numpy as np
import pandas as pd
import pytest
from helpers import dense
from project import ROOT, Project, run, small_config

import lapweave
from lapweave._utils.errors import InputError
from lapweave.pipeline.store import hdf5


def test_a_run_writes_what_people_open(finished):
    folder = finished.folder / "results" / "e"
    for name in (
        "summary.csv",
        "table.tex",
        "report.html",
        "figures/curves-k.pdf",
        "figures/curves-k.png",
    ):
        assert (folder / name).stat().st_size
    scores = finished.scores()
    assert (
        len(scores) == 2 * 2 * 3
        and (scores["status"] == "ok").all()
        and (scores["n_labeled"] == 15).all()
    )
    means = scores.groupby(["method", "k"])["accuracy"].mean()
    np.testing.assert_allclose(finished.scores("summary")["accuracy"], means)
    manifest = json.loads((folder / "manifest.json").read_text())
    assert manifest["format"] == 1 and "methods/regularizers/tcpa.py" in manifest["code"]
    assert str(finished.folder) not in json.dumps(manifest) and str(ROOT) not in json.dumps(
        manifest
    )


def test_stored_matrices_and_predictions_load_by_name_and_agree_with_the_library(finished):
    results, table = finished.folder / "results", pd.read_csv(finished.folder / "own.csv")
    L = lapweave.load_matrix("own", "tcpa", results=results, k=6)
    np.testing.assert_allclose(
        dense(L), dense(lapweave.build_matrix("tcpa", table[["a", "b", "c"]], k=6))
    )
    cell = lapweave.load_predictions("own", "tcpa", results=results, repeat=2, k=6)
    y = np.where(cell["scored"], -1, table["label"].str[1].astype(int))
    assert [f"c{label}" for label in lapweave.transduce(L, y)] == cell["predicted"].tolist()
    (accuracy,) = finished.scores().query("method == 'tcpa' and k == 6 and repeat == 2")["accuracy"]
    assert (cell["predicted"] == cell["label"])[cell["scored"]].mean() == pytest.approx(accuracy)
    with pytest.raises(InputError, match="several results match"):
        lapweave.load_matrix("own", "tcpa", results=results)
    with pytest.raises(InputError, match="no matrix"):
        lapweave.load_matrix("own", "tcpa", results=results, k=5)


def test_look_ups_follow_the_latest_run_even_if_it_stopped_at_the_matrices(project):
    results = project.folder / "results"
    project.config["datasets"]["own"]["per_class"] = 10
    project.experiment.update(methods=["lap"], sweep={"k": [4]})
    project.run("--dry-run")
    assert lapweave.load_matrix("own", "lap", results=results, k=4).shape == (60, 60)
    project.run("matrices")
    assert lapweave.load_matrix("own", "lap", results=results, k=4).shape == (30, 30)
    with pytest.raises(InputError, match="no matrix"):
        lapweave.load_matrix("own", "lap", results=results, k=6)
    project.config = small_config()
    project.run("--dry-run")
    assert lapweave.load_matrix("own", "lap", results=results, k=4).shape == (30, 30)
    assert project.run() == []
    assert lapweave.load_matrix("own", "lap", results=results, k=4).shape == (60, 60)


def test_each_stored_file_holds_its_recipe_and_format(finished):
    header = hdf5.get(next(finished.folder.glob("results/store/matrices/own-tcpa*")), "header")
    assert header["format"] == 1 and header["recipe"]["settings"] == [{"k": 4}, {"k": 6}]


def test_a_failed_cell_is_a_row_with_its_cause_and_is_counted(project):
    project.experiment["sweep"]["k"] = [4, 60]
    done = project.attempt()
    assert done.returncode == 0 and "6 of 12 cells failed" in done.stdout
    assert set(project.scores().query("k == 60")["status"]) == {
        "failed: k must be a whole number from 1 to 59 for 60 points; got 60"
    }
    for load in (lapweave.load_matrix, lapweave.load_predictions):
        with pytest.raises(InputError, match="from 1 to 59"):
            load("own", "lap", results=project.folder / "results", k=60)
    assert project.scores("summary")["failed"].tolist() == [0, 3, 0, 3]


def test_a_mistake_stops_the_run_in_a_line_without_a_traceback(tmp_path):
    done = Project(tmp_path, small_config(repeets=3)).attempt()
    assert done.returncode and not (tmp_path / "results").exists()
    assert (
        done.stdout.splitlines()[-1]
        == "lapweave: experiments.e: unknown key 'repeets'; did you mean 'repeats'?"
    )
    assert "Traceback" not in done.stdout


@pytest.mark.parametrize(("target", "last"), [("features", "featurize"), ("matrices", "matrices")])
def test_a_target_stops_at_its_stage(tmp_path, target, last):
    rules = {job.split(":")[0] for job in Project(tmp_path).run(target, "--dry-run")}
    assert last in rules and "evaluate" not in rules


def test_the_default_config_runs_unless_another_is_given(tmp_path):
    snakemake = [sys.executable, "-m", "snakemake", "--dry-run", "--directory", tmp_path]
    assert "first-look" in run(snakemake, ROOT).stdout
    (tmp_path / "mine.yaml").write_text(
        "experiments: {no: {datasets: circles, methods: lap, set: {t: 1e-2}}}"
    )
    output = run([*snakemake, "--configfile", tmp_path / "mine.yaml"], ROOT).stdout
    assert "results/no/scores.csv" in output and "first-look" not in output


def test_odd_names_stay_text_and_every_kind_of_figure_is_drawn(tmp_path):
    name, method = "my_data 5% <b>x</b> $(touch pwned) $a^$", "=1+1"
    kinds = ["curves", "box", "class_ap", "confusion", "points", "samples", "ranks", "weights"]
    kinds.append("time")
    config = small_config(
        datasets=[name],
        methods=[method, "knn"],
        sweep={"labeled": ["10%", "50%"]},
        train="80%",
        metrics=["map", "ap"],
        figures=kinds,
        claims=[{"method": method, "beats": "knn"}],
    )
    config["datasets"] = {
        name: {"table": "own.csv", "scale": "standard", "views": {"_one": ["a"], "two": ["b", "c"]}}
    }
    config["methods"] = {
        method: {"base": "lap+ensemble+kls", "tune": {"gamma_a": [1e-3, 1]}, "select": "oracle"}
    }
    project = Project(tmp_path, config)
    project.run()
    folder = tmp_path / "results" / "e"
    assert (
        len(list(folder.glob("figures/*.png"))) == len(kinds) and not (tmp_path / "pwned").exists()
    )
    assert set(project.scores()["dataset"]) == {name} and set(project.scores()["method"]) == {
        "'=1+1",
        "knn",
    }
    page, table = (folder / "report.html").read_text(), (folder / "table.tex").read_text()
    assert "<b>x" not in page and r"my\_data 5\% \textless{}b" in table
    assert "=1+1 (oracle)" in page and "=1+1 (oracle)" in table
    for text in ((folder / f"{name}.csv").read_text() for name in ("verdicts", "comparisons")):
        assert "=1+1 (oracle)" in text and not re.search(r"(^|,)=1\+1", text, re.MULTILINE)


def test_the_workflow_is_a_module_of_another(finished, tmp_path):
    project = Project(tmp_path)
    (tmp_path / "Snakefile").write_text(
        f"module benchmark:\n    snakefile: {str(ROOT / 'Snakefile')!r}\n"
        f"    config: {project.config!r}\n    prefix: 'inner'\n\n"
        "use rule * from benchmark as lapweave_*\n"
    )
    run([sys.executable, "-m", "snakemake", "--cores", "2", "lapweave_all"], tmp_path)
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / "inner/results/e/scores.csv"), finished.scores()
    )


def test_snakemakes_own_views_need_no_cores_and_survive_a_killed_run(project):
    # The mark that Snakemake leaves on a job's output if it is killed as the job ends.
    output = next(project.folder.glob("results/store/curves/*")).relative_to(project.folder)
    mark = project.folder / ".snakemake/incomplete" / urlsafe_b64encode(bytes(output)).decode()
    mark.write_text('{"external_jobid": null}')
    snakemake = project.command()[:-2]
    run([*snakemake, "--report", "workflow.html"], project.folder)
    page = (project.folder / "workflow.html").read_text()
    assert "curves-k.png" in page and "confidence intervals over the splits" in page
    assert "digraph" in run([*snakemake, "--dag"], project.folder).stdout
    assert "results/e/timing.csv" in run([*snakemake, "--summary"], project.folder).stdout


def test_a_target_after_two_dashes_reaches_snakemake(finished):
    said = finished.lapweave("run", "-n", "--quiet", "rules", "--", "scores").stdout
    assert "Nothing to be done" in said


def test_clean_deletes_only_what_nothing_needs(project):
    project.experiment["methods"] = ["lap"]
    project.command()
    (project.folder / "results/store/curves/notes.txt").touch()
    assert "Deleted 0 files" in project.lapweave("clean").stdout  # the results still come from tcpa
    project.run("scores")
    assert "Deleted 2 files" in project.lapweave("clean").stdout
    assert project.run("scores") == [] and not list(project.folder.glob("results/store/*/*tcpa*"))


def test_check_counts_jobs_and_cells_and_list_shows_methods(finished):
    assert (
        "e: 12 cells\nconfig.yaml is valid: 10 jobs, of which 10 are done"
        in finished.lapweave("check").stdout
    )
    assert re.search(r"tcpa +Penalize scores that a ridge", finished.lapweave("list").stdout)

import os
import shutil

import pandas as pd
from project import copy_checkout, write_table

SUMMARY = ["summarize:e"]
PLUGIN = """
from lapweave import build_matrix, regularizer
from helper import FACTOR

@regularizer("mine")
def mine(X, neighbors, *, weight: float = 1.0):
    return FACTOR * weight * build_matrix("lap", X, k=neighbors.k)
"""


def test_nothing_reruns_after_a_touch_a_reordering_a_reinstall_or_without_snakemakes_records(
    project, tmp_path
):
    assert project.run() == []
    for age, file in enumerate(sorted(project.folder.rglob("*"), reverse=True)):
        os.utime(file, (2e9 - age, 2e9 - age))
    project.config = dict(reversed(project.config.items()))
    project.config["experiments"]["e"] = dict(reversed(project.experiment.items()))
    project.experiment.update(methods=["tcpa", "lap"], sweep={"k": ["6", 4]})
    project.checkout = copy_checkout(tmp_path / "reinstalled")
    for script in project.checkout.glob("workflow/*/*"):
        script.touch()
    assert project.run() == []
    shutil.rmtree(project.folder / ".snakemake")
    assert project.run() == []


def test_a_new_method_runs_only_its_own_jobs(project):
    project.experiment["methods"].append("ll")
    assert project.run("scores") == ["evaluate:own-ll+harmonic-k", "matrices:own-ll", *SUMMARY]


def test_a_new_dataset_runs_only_its_own_jobs(project):
    project.config["datasets"]["twice"] = {"base": "own", "scale": 2}
    project.experiment["datasets"].append("twice")
    ran = project.run("scores")
    assert len(ran) == 8 and [job for job in ran if ":twice" not in job] == SUMMARY


def test_a_new_sweep_value_runs_only_its_curves(project):
    project.experiment["sweep"]["mu"] = [1]
    project.run("scores")
    project.experiment["sweep"]["mu"] = [1, 10]
    assert project.run("scores") == ["evaluate:own-tcpa+harmonic-mu", "matrices:own-tcpa", *SUMMARY]


def test_editing_a_regularizer_reruns_only_what_uses_it(project, tmp_path):
    project.checkout = copy_checkout(tmp_path / "checkout")
    source, before = project.checkout / "src/lapweave/regularizers/tcpa.py", project.scores()
    source.write_text(source.read_text().replace("return P @", "return 2 * P @"))
    assert project.run("scores") == ["evaluate:own-tcpa+harmonic-k", "matrices:own-tcpa", *SUMMARY]
    assert set((project.scores()["trace"] / before["trace"]).round(6)) == {1, 2}


def test_editing_a_plugin_or_its_helper_reruns_only_its_jobs(project):
    (project.folder / "mine.py").write_text(PLUGIN)
    project.config["plugins"] = ["mine.py"]
    project.experiment["methods"].append("mine")
    for factor in (1, 2):
        (project.folder / "helper.py").write_text(f"FACTOR = {factor}")
        assert project.run("scores") == [
            "evaluate:own-mine+harmonic-k",
            "matrices:own-mine",
            *SUMMARY,
        ]
        traces = project.scores().groupby("method")["trace"].sum()
        assert round(traces["mine"] / traces["lap"], 6) == factor


def test_changed_data_with_an_older_time_is_seen_without_snakemakes_records(project):
    before = project.scores()
    write_table(project.folder / "own.csv", seed=1)
    os.utime(project.folder / "own.csv", (0, 0))
    shutil.rmtree(project.folder / ".snakemake")
    assert "featurize:own" in project.run("scores")
    assert not project.scores()["accuracy"].equals(before["accuracy"])


def test_going_back_to_an_earlier_config_restores_its_results_from_the_store(project):
    before = project.scores()
    project.experiment["methods"] = ["lap"]
    assert project.run("scores") == SUMMARY
    assert set(project.scores()["method"]) == {"lap"}
    project.experiment["methods"] = ["lap", "tcpa"]
    assert project.run() == ["plot:e", "report:e", *SUMMARY]
    pd.testing.assert_frame_equal(project.scores(), before)


def test_forcing_one_rule_still_brings_new_results_up_to_date(project):
    project.experiment["methods"] = ["lap"]
    project.run("scores", "--forcerun", "splits")
    assert set(project.scores()["method"]) == {"lap"}

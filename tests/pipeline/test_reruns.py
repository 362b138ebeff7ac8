import json
import os
import py_compile
import re
import shutil
import sys

import pandas as pd
import scipy
from project import copy_checkout, run, write_table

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
    project.experiment.update(sweep={"k": ["6", 4]})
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
    source, before = (
        project.checkout / "src/lapweave/methods/regularizers/tcpa.py",
        project.scores(),
    )
    source.write_text(source.read_text().replace("return P @", "return 2 * P @"))
    assert project.run("scores") == ["evaluate:own-tcpa+harmonic-k", "matrices:own-tcpa", *SUMMARY]
    assert set((project.scores()["trace"] / before["trace"]).round(6)) == {1, 2}


def test_an_edit_reruns_only_the_rules_that_it_can_change(project, tmp_path):
    project.checkout = copy_checkout(tmp_path / "checkout")
    package = project.checkout / "src/lapweave"
    for source in [*package.rglob("*.py"), *project.checkout.glob("workflow/scripts/*.py")]:
        reworded = re.sub(r'(?m)^( *)"""(?=\w)', r'\1"""Reworded. ', source.read_text())
        source.write_text(f"# A comment.\n{reworded}")
    assert project.run("--dry-run") == []
    with (package / "numerics/neighbors/exact.py").open("a") as search:
        search.write("TIE = 1e-9\n")
    rules = {job.split(":")[0] for job in project.run("--dry-run", "scores")}
    assert rules == {"neighbors", "matrices", "evaluate", "summarize"}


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


def test_forcing_one_rule_redoes_what_follows_it_and_heeds_no_other_files_time(project):
    for age, file in enumerate(sorted(project.folder.rglob("*.h5"), key=os.path.getmtime)):
        os.utime(file, (2e9 - age, 2e9 - age))
    assert project.run("--dry-run", "--forcerun", "plot_e") == ["plot:e", "report:e"]


def test_asking_for_a_table_by_name_gives_this_configs_table(project):
    project.experiment["methods"] = ["lap"]
    project.run("results/e/scores.csv")
    assert set(project.scores()["method"]) == {"lap"}


FAR_REACHING = """
import sys
from pathlib import Path
import numpy as np
from lapweave import learner
from lapweave.core.fit import Fit

@learner("mine", matrix="unused")
def mine(graph, y):
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from library.core import NUMBER
    with open("log.txt", "a") as log:
        log.write("fitted")
    return Fit(graph.X, notes={"read": f"{NUMBER} and {np.loadtxt('number.txt'):g}"})
"""


def test_whatever_a_plugin_reads_is_watched_even_past_pythons_cached_bytecode(project):
    for folder in ("plugins", "library"):
        (project.folder / folder).mkdir()
    helper, data = project.folder / "library/core.py", project.folder / "number.txt"
    (project.folder / "plugins/mine.py").write_text(FAR_REACHING)
    project.config["plugins"], project.experiment["methods"] = ["plugins/mine.py"], ["lap", "mine"]
    for in_code, in_data in [(1, 1), (2, 1), (2, 2)]:
        helper.write_text(f"NUMBER = {in_code}")
        os.utime(helper, (1e9, 1e9))
        if in_code == 1:
            py_compile.compile(helper)
        data.write_text(str(in_data))
        assert project.run("scores") == ["evaluate:own-mine-none", *SUMMARY]
        assert set(project.scores()["read"].dropna()) == {f"{in_code} and {in_data}"}
    assert project.run("scores") == []
    manifest = json.loads((project.folder / "results/e/manifest.json").read_text())
    assert set(manifest["plugin_files"]) == {"plugins/mine.py", "library/core.py", "number.txt"}


def test_the_manifest_credits_the_libraries_that_made_the_scores(project):
    newer = project.folder / "newer/scipy-99.0.dist-info"
    newer.mkdir(parents=True)
    (newer / "METADATA").write_text("Metadata-Version: 2.1\nName: scipy\nVersion: 99.0\n")
    for methods, versions in (
        (["lap"], [scipy.__version__]),
        (["lap", "knn"], [scipy.__version__, "99.0"]),
    ):
        project.experiment["methods"] = methods
        project.run("scores", PYTHONPATH=str(newer.parent))
        manifest = json.loads((project.folder / "results/e/manifest.json").read_text())
        assert manifest["packages"]["scipy"] == ", ".join(versions)


def test_an_edit_to_an_imported_module_is_compiled_anew(tmp_path):
    checkout = copy_checkout(tmp_path)
    package = checkout / "src/lapweave"
    (package / "outer.py").write_text(
        "from lapweave.numerics.compiling import compiled\nfrom lapweave.inner import NUMBER\n"
        "@compiled()\ndef number():\n    return NUMBER\n"
    )
    program = "from lapweave.outer import number; print(number(), len(number.stats.cache_hits))"
    printed = []
    for number in (1, 1, 22):
        (package / "inner.py").write_text(f"NUMBER = {number}")
        printed += [run([sys.executable, "-c", program], checkout / "src").stdout.split()]
    assert printed == [["1", "0"], ["1", "1"], ["22", "0"]]

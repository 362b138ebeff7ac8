"""Label noise, imbalance, joint sweeps, seeds, stored scores, skipped cells and time limits."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from project import run_here, small_config, summarize_here, write_table

from lapweave import InputError, load_predictions, load_scores
from lapweave._utils.errors import MachineError
from lapweave.archives.verification import Verification, compare_scores
from lapweave.core.method import Method
from lapweave.data.draws import with_label_noise
from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec
from lapweave.pipeline.jobs.time_limit import Worker
from lapweave.pipeline.plan import MAY_REUSE
from lapweave.pipeline.planning.planner import make_plan
from lapweave.pipeline.running.closing import closing_words
from lapweave.pipeline.store import hdf5
from lapweave.report.results import Results

PLUGIN = """
import ctypes
from pathlib import Path

import numpy as np
from lapweave import Fit, NotApplicable, learner, regularizer

def noise(rng, y):
    return rng.random((len(y), y.max() + 1))

@learner("unseeded", matrix="unused")
def unseeded(graph, y, *, seed=None):
    return noise(np.random.default_rng(seed), y)

@learner("seeded", matrix="unused")
def seeded(graph, y, *, seed: int = 7):
    return noise(np.random.default_rng(seed), y)

@learner("careless", matrix="unused")
def careless(graph, y):
    return noise(np.random, y)

@regularizer("dice")
def dice(X, neighbors, *, seed=None):
    return np.diag(np.random.default_rng(seed).random(len(X)))

@learner("witness", matrix="unused", validate=lambda graph, y, settings: validate(y, settings))
def witness(graph, y, *, knob: int = 0):
    return Fit(np.ones((len(y), y.max() + 1)), notes={"seen": y.tolist()})

def validate(y, settings):
    with Path("tuned_on.txt").open("a") as file:
        print(y.tolist(), file=file)

@regularizer("choosy")
def choosy(X, neighbors):
    raise NotApplicable("it is for images")

@learner("stuck", matrix="unused")
def stuck(graph, y, *, k: int = 1):
    if k == 4:
        ctypes.PyDLL(None).sleep(1000)  # native code that holds the interpreter's lock
    return np.full((len(y), y.max() + 1), float(Path("level.txt").read_text()))

@regularizer("endless")
def endless(X, neighbors):
    while True:
        pass
"""


@pytest.fixture
def config(in_tmp, own_registry, monkeypatch):
    write_table("own.csv")
    Path("plugin.py").write_text(PLUGIN)
    monkeypatch.setenv(MAY_REUSE, "1")
    return lambda **keys: small_config(**{"sweep": {}} | keys) | {"plugins": ["plugin.py"]}


def cells(config):
    """The stored rows of an experiment's curves, without making its tables."""
    plan = run_here(config)
    curves = plan.jobs[plan.experiments["e"]["summarize"]].recipe["curves"]
    rows = [
        curve | row.pop("options") | row
        for curve in curves
        for row in hdf5.get(Path(curve["file"]), "rows")
    ]
    return pd.DataFrame(rows).set_index("method")


def test_noise_is_nested_symmetric_and_leaves_unlabeled_rows_alone():
    y = np.arange(40_000) % 5 - 1
    low, high = (with_label_noise(y, 4, share, 0, 0) for share in (0.1, 0.3))
    assert (high[low != y] == low[low != y]).all() and (high[y < 0] == -1).all()
    shares = pd.crosstab(y[y >= 0], high[y >= 0], normalize="index")
    np.testing.assert_allclose(shares, 0.1 + 0.6 * np.eye(4), atol=0.015)
    assert (with_label_noise(y, 4, 0.1, 0, 1) != low).any()


def test_methods_and_tuning_see_the_same_noisy_labels_and_are_scored_on_the_true_ones(config):
    noise = {"sweep": {"label_noise": [0, "40%"]}, "tune": {"knob": [0, 1]}}
    rows = cells(config(methods=["witness", "lap"], **noise))
    truth = pd.read_csv("own.csv")["label"].str[1].astype(int).to_numpy()
    seen = np.array(rows.loc["witness", "seen"].tolist())
    flipped = ((seen >= 0) & (seen != truth)).sum(axis=1)
    assert (flipped[:3] == 0).all() and (flipped[3:] > 0).all()
    assert rows["flipped"].tolist() == 2 * flipped.tolist()
    assert list(map(json.loads, Path("tuned_on.txt").read_text().splitlines())) == seen.tolist()
    assert (rows.loc["witness", "accuracy"] == 1 / 3).all()  # of the rows that are truly class 0


def test_a_level_of_noise_selects_stored_predictions_as_a_share_or_in_percent(config):
    summarize_here(config(methods=["lap"], sweep={"label_noise": [0, "40%"]}, repeats=1))
    clean, *noisy = (load_predictions("own", "lap", label_noise=x) for x in (0, 0.4, "40%"))
    assert noisy[0].equals(noisy[1]) and not noisy[0].equals(clean)


def test_labels_can_be_counted_by_class(config):
    by_class = {"c0": 0, "c2": "50%", "others": 2}
    summarize_here(config(methods=["lap"], set={"labeled": by_class}))
    points = load_predictions("own", "lap", labeled=by_class)
    assert points[~points["scored"]]["label"].value_counts().to_dict() == {"c2": 10, "c1": 2}
    for wrong, message in [({"c9": 1}, "'c9'"), ({"c0": 1}, "leaves out the class 'c1'")]:
        with pytest.raises(SystemExit, match=message):
            run_here(config(methods=["lap"], set={"labeled": wrong}))


@pytest.mark.parametrize(
    ("keys", "sizes"),
    [
        ({"imbalance": 4}, [20, 10, 5]),
        ({"per_class": {"c0": 3}}, [3, 20, 20]),
        ({"per_class": {"c0": 3}, "imbalance": 4}, [3, 12, 6]),
    ],
)
def test_a_dataset_can_be_made_imbalanced(config, keys, sizes):
    dataset, _ = load(DatasetSpec(table="own.csv", **keys), Path("data"))
    assert np.bincount(dataset.y).tolist() == sizes


def test_a_joint_sweep_equals_separate_runs_and_repeats_no_work(config, monkeypatch):
    fitted, fit = [], Method.fit
    monkeypatch.setattr(Method, "fit", lambda *a: fitted.append(a[0].parts[0].name) or fit(*a))
    summarize_here(config(methods=["lap", "tcpa", "knn"], joint={"t": [2, 10], "k": [10, 4]}))
    assert sorted(fitted) == ["knn"] + 4 * ["lap"] + 2 * ["tcpa"]
    rows = Results.read(Path("results/e")).aligned.set_index("method")
    assert rows.loc["lap", "value"].unique().tolist() == ["4 x 2", "4 x 10", "10 x 2", "10 x 10"]
    assert set(rows["sweep"]) == {"k x t"} and len(rows) == 3 * 4 * 3
    alone = cells(config(methods=["lap"], set={"k": 4, "t": 10}))
    joint = rows[rows["value"] == "4 x 10"].loc["lap"]
    np.testing.assert_allclose(joint[["accuracy", "trace"]], alone[["accuracy", "trace"]])


def test_a_method_without_a_fixed_seed_gets_one_for_each_repeat(config):
    forest = "sklearn.tree.ExtraTreeClassifier"
    plain = cells(config(methods=["unseeded", "seeded", "dice", forest]))
    assert plain.loc["unseeded", "seed"].nunique() == plain.loc["dice", "trace"].nunique() == 3
    assert plain.loc["seeded", "seed"].isna().all() and "random_state" not in plain

    methods = ["seeded", "careless", forest]
    reseeded = cells(config(methods=methods, reseed=True))
    seeds = plain.loc["unseeded", "seed"].tolist()
    assert reseeded.loc["seeded", "seed"].tolist() == seeds
    assert reseeded.loc[forest, "random_state"].tolist() == seeds
    fewer = cells(config(methods=methods, reseed=True, repeats=2))
    assert fewer["accuracy"].equals(reseeded[reseeded["repeat"] < 2]["accuracy"])
    assert set(cells(config(methods=["unseeded"], set={"seed": 3}, reseed=True))["seed"]) == {3}


def test_stored_scores_give_the_predictions_also_where_they_were_copied(config):
    keys = {"methods": ["lap"], "set": {"labeled": {"c0": 0, "others": 3}}}
    summarize_here(config(**keys, sweep={"k": [6]}))
    with pytest.raises(InputError, match="set `store_scores: true`"):
        load_scores("own", "lap")
    run_here(config(**keys, sweep={"k": [6]}, store_scores=True))
    summarize_here(config(**keys, sweep={"k": [4, 6]}, store_scores=True))
    for k in 4, 6:
        scores, points = (f("own", "lap", k=k, repeat=2) for f in (load_scores, load_predictions))
        reached = points["predicted"].notna().to_numpy()
        assert scores["c0"].isna().all()
        assert scores[reached].idxmax(axis=1).tolist() == points["predicted"][reached].tolist()


def test_a_method_that_does_not_apply_is_skipped_and_the_run_succeeds(config):
    plan = summarize_here(config(methods=["lap", "choosy"], tune={"label_weight": [1, 9]}))
    results = Results.read(Path("results/e"))
    assert (results.manifest.failed, results.manifest.skipped) == (0, 3)
    assert results.skipped["status"].str.startswith("skipped: it is for images").all()
    assert set(results.aligned["method"]) == {"lap"} and closing_words(plan)[1]
    assert not closing_words(summarize_here(config(methods=["choosy"])))[1]


def test_stuck_cells_are_stopped_and_tried_again_and_the_others_are_kept(config):
    Path("level.txt").write_text("1")
    keys = {"methods": ["stuck", "endless"], "sweep": {"k": [4, 6]}, "repeats": 1}
    only = [{"method": "stuck"}, {"method": "endless", "value": 4}]
    plan = summarize_here(settings := config(**keys, time_limit=0.5) | {"only": only})
    results = Results.read(Path("results/e"))
    late = "timed out: it took over 0.5 s"
    assert results.scores["status"].tolist() == [late, late, "ok"]
    assert "level.txt" in results.manifest.plugin_files  # though another process read it
    lines, succeeded = closing_words(plan)
    assert succeeded and "ran out of time" in lines[-1]
    again = make_plan(settings)
    assert not {*again.outputs("evaluate"), *again.outputs("matrices")} & plan.jobs.keys()

    found = Verification(1e-6)
    faster = results.scores.assign(status="ok", accuracy=results.scores["accuracy"].fillna(1))
    compare_scores(faster, results, found)
    assert not found.problems and found.cells == 1


def test_a_time_limit_changes_no_score_and_finished_cells_are_not_computed_again(
    config, monkeypatch
):
    keys = {"methods": ["lap"], "tune": {"k": [3, 8]}}
    free = cells(config(**keys))
    with monkeypatch.context() as patched:
        patched.setattr(Method, "fit", None)
        copied = cells(config(**keys, time_limit=100))
    monkeypatch.delenv(MAY_REUSE)
    for rows in copied, cells(config(**keys, time_limit=200)):
        assert rows[["accuracy", "k"]].equals(free[["accuracy", "k"]])


@pytest.mark.parametrize(("end", "error"), [(os._exit, MachineError), (os.close, OSError)])
def test_a_workers_death_or_error_reaches_the_job(end, error):
    worker = Worker(end, 100)
    with pytest.raises(error):
        worker.call(-1)
    worker.stop()

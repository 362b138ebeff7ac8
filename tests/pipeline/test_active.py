"""Active learning: only the answers to its own questions reach a method or an acquisition."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from helpers import blobs
from project import small_config, summarize_here, write_table

from lapweave import load_predictions, load_questions
from lapweave._utils.errors import cause_of
from lapweave.core import graph
from lapweave.core.points import Points
from lapweave.data.dataset import Dataset
from lapweave.data.splits import draw_splits
from lapweave.pipeline.jobs import rounds
from lapweave.pipeline.jobs.curves import outcomes_of
from lapweave.pipeline.jobs.evaluation import Evaluation
from lapweave.pipeline.jobs.finished_cells import FinishedCells
from lapweave.pipeline.jobs.training_sets import TrainingSet
from lapweave.pipeline.plan import MAY_REUSE
from lapweave.pipeline.planning.planner import make_plan
from lapweave.pipeline.recipes import Condition, CurveRecipe, Questions, Tuning
from lapweave.report.active import labels_needed
from lapweave.selection.metric_descriptions import BUILT_IN

X, Y = blobs(60, spread=2.5)
DATA = Dataset(X, Y, ["a", "b", "c"], list(map(str, range(60))))
PLUGIN = """
from lapweave import acquisition, learner

@acquisition("largest")
def largest(query, *, column: int = 0):
    return query.best(query.points.X[:, column])

@learner("small", matrix="unused", max_points=10)
def small(graph, y):
    raise AssertionError
"""


def play(data, acquisition, method="lap", splits=None, batch=3, pool="50%", repeat=0, **more):
    """The outcomes of four rounds from no labels."""
    splits = splits or draw_splits(data, 0, 2, None, "random")
    noise = more.pop("noise", None)
    recipe = CurveRecipe(
        method=method,
        plugins=[],
        runs_users_code=False,
        conditions=[Condition(value=v, labeled=0, options={}, label_noise=noise) for v in "1234"],
        metrics=["accuracy"],
        seed=0,
        questions=Questions(acquisition=acquisition, options={}, batch=batch, pool=pool),
        **{"tuning": None} | more,
    )
    inside = splits.in_graph(repeat)
    points = Points(data.X[inside])
    training = TrainingSet(0, [repeat], inside, data.X[~inside], points, points)
    evaluation = Evaluation(recipe, data, splits, training, cause_of)
    return list(outcomes_of(None, evaluation, FinishedCells([], recipe)))


def asked(outcomes):
    return [row for rows in outcomes[-1].row["asked"] for row in rows]


@pytest.mark.parametrize("acquisition", ["random", "uncertainty", "default"])
@pytest.mark.parametrize("noise", [None, 0.3])
def test_changing_the_labels_that_were_not_asked_changes_no_question_or_prediction(
    acquisition, noise, rng
):
    tuning = Tuning(grid={"k": [3, 8]}, select="validation", search="grid", labeled=None)
    honest = play(DATA, acquisition, tuning=tuning, noise=noise)
    y = rng.integers(3, size=60)
    y[asked(honest)] = Y[asked(honest)]
    scrambled = play(replace(DATA, y=y), acquisition, tuning=tuning, noise=noise)
    assert asked(honest) == asked(scrambled) and len(set(asked(honest))) == 12
    for before, after in zip(honest, scrambled, strict=True):
        assert before.is_ok and before.row["options"] == after.row["options"]
        np.testing.assert_array_equal(before.predicted, after.predicted)
    assert honest[-1].row["accuracy"] != scrambled[-1].row["accuracy"]


@pytest.mark.parametrize("method", ["lap", "lap+kls", "sklearn.svm.SVC"])
def test_rounds_with_one_class_predict_it_and_classes_are_counted_as_found(method):
    outcomes = play(DATA, "random", method, batch=1)
    answers = Y[asked(outcomes)]
    assert [o.row["classes_found"] for o in outcomes] == [len({*answers[:n]}) for n in (1, 2, 3, 4)]
    assert all(o.is_ok for o in outcomes) and (outcomes[0].predicted == answers[0]).all()


def test_all_acquisitions_are_scored_on_the_same_rows_and_repeats_ask_differently():
    runs = [play(DATA, name) for name in ("random", "default")]
    scored = runs[0][0].scored
    assert scored.sum() == 30 and all((o.scored == scored).all() for run in runs for o in run)
    assert not any(scored[asked(run)].any() for run in runs)
    assert asked(play(DATA, "default", repeat=1)) != asked(runs[1])


def test_rows_without_a_label_held_out_rows_and_an_official_test_set_are_never_asked():
    everything = {"acquisition": "random", "batch": 20, "pool": "100%"}
    partly = play(replace(DATA, y=np.where(np.arange(60) < 40, Y, -1)), **everything)
    assert max(asked(partly)) < 40 and len(asked(partly)) == 39 and partly[-1].scored.sum() == 1

    splits = draw_splits(DATA, 0, 1, "50%", "random")
    held = play(DATA, splits=splits, **everything)
    assert sorted(asked(held)) == np.flatnonzero(splits.in_graph(0)).tolist()

    data = replace(DATA, official={"3": np.array([[0, 1, 2]])}, test_rows=np.arange(45, 60))
    splits = draw_splits(data, 0, 2, None, "official", may_recur=True)
    official = play(data, splits=splits, repeat=1, **everything)
    assert sorted(asked(official)) == list(range(45)) and official[-1].scored.sum() == 15


def test_the_matrix_is_built_once_for_all_rounds(monkeypatch):
    builds, build = [], graph._build
    monkeypatch.setattr(graph, "_build", lambda *a, **o: builds.append(o) or build(*a, **o))
    play(DATA, "uncertainty")
    assert len(builds) == 1


@pytest.fixture
def config(in_tmp, own_registry, monkeypatch):
    write_table("own.csv")
    Path("plugin.py").write_text(PLUGIN)
    monkeypatch.setenv(MAY_REUSE, "1")

    def with_(methods=("lap",), **active):
        active = {"acquisitions": ["uncertainty", "last"], "batch": 1, "rounds": 3} | active
        variants = {"last": {"base": "largest", "column": 2}}
        experiment = small_config(methods=list(methods), sweep={}, repeats=2, active=active)
        return experiment | {"plugins": ["plugin.py"], "acquisitions": variants}

    return with_


def scores():
    return pd.read_csv("results/e/scores.csv").set_index(["method", "value", "repeat"])


def test_a_run_keeps_its_questions_and_a_method_that_does_not_apply_skips_every_round(config):
    summarize_here(config(["lap", "small"]))
    questions = load_questions("own", "lap/last", repeat=1)
    table = pd.read_csv("own.csv")
    pool = table[~load_predictions("own", "lap/last", repeat=1, round=1)["scored"]]
    assert questions["row"].tolist() == pool["c"].nlargest(3).index.tolist()
    assert questions["label"].tolist() == table["label"][questions["row"]].tolist()
    skipped = scores().loc["small/uncertainty"]
    assert skipped["status"].str.startswith("skipped").all() and skipped["accuracy"].isna().all()


def test_more_rounds_ask_only_the_new_questions_and_one_round_can_run_alone(config, monkeypatch):
    settings = {"acquisitions": ["uncertainty"], "start": 1}
    summarize_here(config(**settings, rounds=2))
    calls, ask = [], rounds.ask
    monkeypatch.setattr(rounds, "ask", lambda *a, **o: calls.append(1) or ask(*a, **o))
    summarize_here(config(**settings))
    longer = scores()
    assert len(calls) == 2 and longer["n_labeled"].tolist() == [3, 3, 4, 4, 5, 5, 6, 6]
    questions = load_questions("own", "lap/uncertainty")
    monkeypatch.delenv(MAY_REUSE)
    summarize_here(config(**settings) | {"only": [{"value": 3}]})
    pd.testing.assert_frame_equal(scores(), longer.tail(2))
    pd.testing.assert_frame_equal(load_questions("own", "lap/uncertainty"), questions)


def test_editing_an_acquisition_reruns_only_its_jobs(config):
    before = make_plan(config())
    Path("plugin.py").write_text(PLUGIN.replace("query.points", "-query.points"))
    changed = [key for key in make_plan(config()).jobs if key not in before.jobs]
    (stored,) = [key for key in changed if key.endswith(".h5")]
    assert "curves/own-lap+harmonic-largest" in stored
    readers = [key for key in before.jobs if any("uncertainty.py" in f for f in before.reads(key))]
    assert all("/curves/" in key for key in readers)


@pytest.mark.parametrize(("metric", "sign"), [("accuracy", 1), ("log_loss", -1)])
def test_labels_needed_counts_repeats_that_never_reach_the_target(metric, sign):
    # 0.1 + 0.7 falls short of 0.8 only by rounding.
    curves = {0: [0.9, 0.5, 0.9], 1: [0.5, 0.1 + 0.7, 0.8], 2: [0.5, 0.5, np.nan]}
    rows = [
        ("d", "m", repeat, labels, sign * score, "failed: x" if np.isnan(score) else "ok")
        for repeat, curve in curves.items()
        for labels, score in zip([10, 20, 30], curve, strict=True)
    ]
    results = SimpleNamespace(
        aligned=pd.DataFrame(
            rows, columns=["dataset", "method", "repeat", "n_labeled", metric, "status"]
        ),
        experiment=SimpleNamespace(active=SimpleNamespace(targets=[sign * 0.9, sign * 0.8])),
        describe=lambda: BUILT_IN[metric],
        metric=metric,
        names={"m": "m"},
    )
    table = labels_needed(results)[["labels", "reached", "failed", "budget"]]
    np.testing.assert_array_equal(table, [[20, 2, 1, 30], [np.nan, 1, 1, 30]])

"""Splits, tuning and scoring: hidden labels and held-out points stay hidden."""

from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from helpers import blobs, hide
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.semi_supervised import LabelSpreading

from lapweave import learner, regularizer
from lapweave._utils.errors import cause_of
from lapweave.core.fit import Fit
from lapweave.core.method import Method
from lapweave.data.dataset import Dataset
from lapweave.data.splits import draw_splits
from lapweave.estimators.functions import as_points
from lapweave.numerics.arrays import one_hot
from lapweave.pipeline.jobs.evaluation import Evaluation
from lapweave.pipeline.jobs.training_sets import training_sets
from lapweave.pipeline.recipes import Condition, CurveRecipe, Tuning
from lapweave.pipeline.store import hdf5
from lapweave.pipeline.store.datasets import read_splits, write_dataset, write_splits
from lapweave.selection import metrics
from lapweave.selection.tuning import tune


def dataset_of(X, y, **more):
    return Dataset(
        X, np.asarray(y), [str(c) for c in range(max(y) + 1)], list(map(str, range(len(y)))), **more
    )


DATA = dataset_of(*blobs(spread=2.5))


@pytest.fixture
def evaluate(tmp_path):
    def outcome(
        dataset,
        splits,
        method,
        options=None,
        labeled=5,
        tune=None,
        select="validation",
        search="grid",
    ):
        inputs = {"features": tmp_path / "features.h5", "splits": tmp_path / "splits.h5"}
        spec = {"base": "digits", "scale": "standard", "components": 3}
        with hdf5.writing(
            inputs["features"], {"spec": spec, "entry": None, "scale_later": True}
        ) as file:
            write_dataset(file, dataset)
        with hdf5.writing(inputs["splits"], {}) as file:
            write_splits(file, splits)
        recipe = CurveRecipe(
            method=method,
            plugins=[],
            runs_users_code=False,
            conditions=[Condition(value="", labeled=labeled, options=options or {})],
            metrics=["accuracy"],
            seed=0,
            tuning=tune and Tuning(grid=tune, select=select, search=search, labeled=None),
        )
        training = next(training_sets(dataset, inputs))
        outcomes = Evaluation(recipe, dataset, splits, training, cause_of).run(*recipe.conditions)
        return outcomes[0] if len(outcomes) == 1 else outcomes

    return outcome


TUNED = {
    "tcpa": {"k": [3, 8], "mu_scale": [0.1, 10.0]},
    "poisson": {"k": [3, 8]},
    "lap+kls": {"gamma_a": [1e-4, 1.0], "gamma_i": [0.0, 100.0]},
    "hessian+svm": {"gamma_a": [1e-4, 1.0]},
    "plap+logistic": {"p": [1.5, 2.5]},
    "lda_knn": {"n_components": [1, 2]},
    "graph_tsvm": {"rho": [0.0, 4.0]},
    "auto": {"exact": [False]},
    "sklearn.svm.SVC": {"C": [0.1, 10]},
}


@pytest.mark.parametrize("method", TUNED)
def test_scrambling_the_hidden_labels_changes_no_prediction(method, evaluate, rng):
    splits = draw_splits(DATA, 0, 1, None, "random")
    hidden, y = splits.labels(0, 5) < 0, DATA.y.copy()
    y[hidden] = rng.permutation(y[hidden])
    honest = evaluate(DATA, splits, method, tune=TUNED[method])
    scrambled = evaluate(replace(DATA, y=y), replace(splits, y=y), method, tune=TUNED[method])
    for key in ("options", "validation"):
        assert honest.row[key] == scrambled.row[key]
    assert honest.row["status"] == "ok" and honest.row["options"].keys() == TUNED[method].keys()
    assert honest.row["accuracy"] > scrambled.row["accuracy"] and honest.row["marks"] == ""
    np.testing.assert_array_equal(honest.predicted, scrambled.predicted)


@pytest.mark.parametrize("method", TUNED)
def test_changing_test_points_changes_nothing_that_was_fitted(method, evaluate):
    splits = draw_splits(DATA, 0, 1, "70%", "random")
    changed = ~splits.in_graph(0) & (np.arange(90) % 2 == 0)
    moved = replace(DATA, X=np.where(changed[:, None], 100 * DATA.X + 7, DATA.X))
    before, after = (evaluate(data, splits, method, tune=TUNED[method]) for data in (DATA, moved))
    assert before.row["validation"] == after.row["validation"] and before.scored.sum() == 27
    np.testing.assert_array_equal(before.predicted[~changed], after.predicted[~changed])


def test_what_saw_hidden_labels_is_marked(evaluate):
    splits, grid = draw_splits(DATA, 0, 1, None, "random"), {"k": [2, 5, 20]}
    oracle = evaluate(DATA, splits, "lap", tune=grid, select="oracle").row
    assert oracle["marks"] == "oracle"
    assert oracle["accuracy"] == max(
        evaluate(DATA, splits, "lap", {"k": k}).row["accuracy"] for k in grid["k"]
    )
    assert evaluate(DATA, splits, "must_link_sum", {"side": 0.5}).row["marks"] == "drawn pairs"
    grouped = evaluate(
        replace(DATA, class_groups=DATA.y), splits, "lap", {"within_groups": True}
    ).row
    assert (grouped["marks"], grouped["accuracy"]) == ("leaks labels", 1)


def test_the_true_class_sizes_are_marked_however_they_are_asked_for(evaluate):
    rows = (DATA.y > 0) | (np.arange(90) < 30)
    data = dataset_of(DATA.X[rows], DATA.y[rows])
    splits = draw_splits(data, 0, 1, None, "random")
    oracle = evaluate(data, splits, "poisson_mbo", {"class_sizes": "oracle"})
    assert oracle.row["marks"] == "true class sizes"
    assert np.bincount(oracle.predicted).tolist() == [10, 30, 30]
    tuned = evaluate(data, splits, "poisson_mbo", tune={"class_sizes": ["equal", "oracle"]})
    assert tuned.row["marks"] == "true class sizes"
    plain = evaluate(data, splits, "poisson_mbo")
    assert plain.row["marks"] == "" and np.bincount(plain.predicted)[0] > 20


@pytest.mark.parametrize(
    "asking",
    [
        {"options": {"members": {"within_groups": [True]}}},
        {"options": {"members": {"k": [5]}}, "tune": {"within_groups": [False, True]}},
    ],
)
def test_groups_of_true_classes_are_marked_however_they_are_asked_for(evaluate, asking):
    splits, data = draw_splits(DATA, 0, 1, None, "random"), replace(DATA, class_groups=DATA.y)
    row = evaluate(data, splits, "lap+ensemble", **asking).row
    assert (row["marks"], row["accuracy"]) == ("leaks labels", 1)


@pytest.mark.parametrize("batched", [False, True])
def test_a_plugin_is_handed_nothing_that_holds_a_hidden_label(evaluate, own_registry, batched):
    splits, seen = draw_splits(DATA, 0, 3, None, "random"), []

    @learner("spy", batched=batched)
    def spy(graph, y, *, knob: int = 0):
        seen.append((np.atleast_2d(y if y.base is None else y.base), graph.points.class_groups))
        return one_hot(y) + 0.1

    outcomes = evaluate(replace(DATA, class_groups=DATA.y), splits, "spy", tune={"knob": [0, 1]})
    assert {outcome.row["status"] for outcome in outcomes} == {"ok"} and len(seen) > 3
    for Y, groups in seen:
        shown = (Y >= 0).any(axis=0)
        assert groups is None
        assert any((splits.labels(repeat, 5)[shown] >= 0).all() for repeat in range(3))


@pytest.mark.parametrize(
    "edit",
    [
        "y[:] = 0",
        "graph.X[:] = 0",
        "graph.L.data[:] = 0",
        "L = graph.L; L *= 0",
        "graph.L.data = 0 * graph.L.data",
        "graph.points.features = 0 * graph.X",
        "graph.points.nearest(10).distances[:] = 0",
        "graph.options['k'] = 1",
        "weights.clear()",
    ],
)
def test_a_plugins_edits_reach_neither_the_scoring_nor_the_next_split(evaluate, own_registry, edit):
    states = []

    @learner("vandal")
    def vandal(graph, y, *, weights=None):
        distances = graph.points.nearest(10).distances
        states.append((graph.X.sum(), abs(graph.L).sum(), distances.sum(), len(graph.options)))
        scores = graph.X[:, :3] * weights
        with suppress(ValueError, AttributeError, TypeError):
            exec(edit)
        return scores

    splits = draw_splits(DATA, 0, 2, None, "random")
    first, second = evaluate(DATA, splits, "vandal", {"weights": [1, 2, 3]})
    assert states[0] == states[1] and first.scored.sum() == second.scored.sum() == 75
    np.testing.assert_array_equal(first.predicted, second.predicted)


def test_a_regularizer_cannot_edit_the_neighbors_that_others_share(evaluate, own_registry):
    @regularizer("vandal")
    def vandal(X, neighbors):
        neighbors.distances[:] = 0

    row = evaluate(DATA, draw_splits(DATA, 0, 1, None, "random"), "vandal").row
    assert "read-only (test_protocol.py, line " in row["status"]


def test_a_methods_notes_cannot_pass_for_its_scores(evaluate, own_registry):
    @learner("boaster", matrix="unused")
    def boaster(graph, y):
        return Fit(one_hot(y), notes={"unreached": 0, "macro_f1": 1.0})

    hidden = replace(DATA, y=np.where(np.arange(90) < 60, DATA.y, -1))
    row = evaluate(hidden, draw_splits(hidden, 0, 1, 10, "random"), "boaster").row
    assert "macro_f1" not in row and row["note:macro_f1"] == 1


def test_a_plugin_can_declare_its_size_limit(evaluate, own_registry):
    learner("small", matrix="unused", max_points=50)(lambda graph, y: graph.X[:, :3])
    row = evaluate(DATA, draw_splits(DATA, 0, 1, None, "random"), "small").row
    assert row["status"] == "skipped: small takes at most 50 points"


def test_one_label_per_class_is_not_shown_as_tuned(evaluate):
    splits = draw_splits(DATA, 0, 1, None, "random")
    row = evaluate(DATA, splits, "lap", labeled=1, tune={"k": [3, 10, 30]}).row
    assert (row["status"], row["tuned"], row["options"]) == ("ok", "", {"k": 10})
    assert "validation" not in row and "no class has two labels" in row["untuned"]


def test_a_setting_whose_failure_may_pass_does_not_just_lose(evaluate, own_registry):
    @learner("flaky", matrix="unused")
    def flaky(graph, y, *, knob: int = 0):
        if knob:
            raise RuntimeError("out of memory")
        return graph.X[:, :3]

    splits = draw_splits(DATA, 0, 1, None, "random")
    for search in ("grid", "axes"):
        row = evaluate(DATA, splits, "flaky", tune={"knob": [0, 1]}, search=search).row
        assert row["status"].startswith("failed: RuntimeError: out of memory")


class Spreading(LabelSpreading):
    pass


class Supervised(LogisticRegression):
    pass


class Centroids(ClassifierMixin, BaseEstimator):
    """Semi-supervised, and no subclass of scikit-learn's semi-supervised estimators."""

    def fit(self, X, y):
        self.classes_ = np.unique(y[y >= 0])
        self.means_ = np.array([X[y == label].mean(axis=0) for label in self.classes_])
        return self

    def predict(self, X):
        return ((X[:, None] - self.means_) ** 2).sum(axis=2).argmin(axis=1)


@pytest.mark.parametrize(
    ("name", "rows"), {"Spreading": "all", "Centroids": "all", "Supervised": "labeled"}.items()
)
def test_an_outside_estimator_sees_unlabeled_rows_if_it_can_use_them(evaluate, name, rows):
    row = evaluate(DATA, draw_splits(DATA, 0, 1, None, "random"), f"{__name__}.{name}").row
    assert row["fitted_on"] == f"{rows} rows" and row["accuracy"] > 0.4


@pytest.mark.filterwarnings("ignore")
def test_an_estimator_that_scores_no_point_has_failed(evaluate):
    splits, method = (
        draw_splits(DATA, 0, 1, None, "random"),
        "sklearn.semi_supervised.LabelSpreading",
    )
    assert "no scores to any" in evaluate(DATA, splits, method, {"gamma": 1e9}).row["status"]


def test_rows_without_a_label_join_the_graph_and_are_never_scored(evaluate):
    data = replace(DATA, y=np.where(np.arange(90) < 45, DATA.y, -1))
    for train, count in ((None, 30), (10, 15)):
        outcome = evaluate(data, draw_splits(data, 0, 1, train, "random"), "lap")
        assert (
            outcome.scored.sum() == outcome.scored[:45].sum() == count
            and (outcome.predicted >= 0).all()
        )


@pytest.mark.parametrize("by_axis", [False, True])
def test_tuning_finds_the_setting_that_works_and_passes_over_one_that_fails(by_axis):
    angle, ring = np.linspace(0, 2 * np.pi, 200), np.arange(200) % 2
    points = as_points((1 + 0.3 * ring)[:, None] * np.c_[np.cos(angle), np.sin(angle)])
    grid = {"k": [4, 100, 500], "label_weight": [10.0, 1e4]}
    (choice,) = tune(
        Method.named("lap"),
        points,
        hide(ring, 6)[None],
        {},
        grid,
        metrics.METRICS["accuracy"],
        by_axis=by_axis,
    )
    assert (choice.options["k"], choice.quality) == (4, 1)


def test_label_sets_are_nested_capped_and_independent_of_the_number_of_repeats():
    y = np.repeat([0, 1, 2], [3, 10, 200])
    splits, more = (
        draw_splits(dataset_of(None, y), 7, repeats, None, "random") for repeats in (2, 5)
    )
    counts = {
        amount: np.bincount(y[splits.labels(1, amount) >= 0]).tolist()
        for amount in (5, "0.1%", "50%", "100%")
    }
    assert counts == {5: [2, 5, 5], "0.1%": [1, 1, 1], "50%": [2, 5, 100], "100%": [2, 9, 199]}
    assert (splits.labels(1, "50%")[splits.labels(1, "10%") >= 0] >= 0).all()
    np.testing.assert_array_equal(splits.labels(1, 5), more.labels(1, 5))
    assert (splits.labels(0, 5) != splits.labels(1, 5)).any()


def test_no_group_is_on_both_sides_of_a_group_split():
    groups = np.arange(90) // 11 % 8
    splits = draw_splits(replace(DATA, groups=groups), 0, 4, "75%", "group")
    for inside in map(splits.in_graph, range(4)):
        assert len(set(groups[inside])) == 6 and not set(groups[inside]) & set(groups[~inside])


def test_unstratified_labels_are_totals_nested_and_blind_to_the_classes(rng):
    y = rng.permutation(np.repeat([-1, 0, 1, 2], [20, 4, 16, 180]))
    splits = draw_splits(dataset_of(None, y), 7, 200, None, "unstratified")
    shown = [splits.labels(0, amount) >= 0 for amount in ("0.1%", 7, "10%", 60, "100%")]
    assert [mask.sum() for mask in shown] == [1, 7, 20, 60, 199]
    assert all(larger[smaller].all() for smaller, larger in pairwise(shown))
    renamed = np.where(y >= 0, np.arange(220) % 2, -1)
    other = draw_splits(dataset_of(None, renamed), 7, 1, None, "unstratified")
    np.testing.assert_array_equal(other.labels(0, 20) >= 0, shown[2])
    lacks_rarest = np.mean([0 not in splits.labels(repeat, 20) for repeat in range(200)])
    assert lacks_rarest == pytest.approx(0.9**4, abs=0.1)


def test_unstratified_labels_come_from_the_graph_when_points_are_held_out():
    splits = draw_splits(DATA, 0, 1, 10, "unstratified")
    assert len(splits.labels(0, 7)) == 30
    assert [np.sum(splits.labels(0, amount) >= 0) for amount in (7, "50%", 99)] == [7, 15, 30]


@pytest.mark.parametrize("tune", [None, {"C": [0.1, 10]}])
def test_a_class_without_labels_counts_as_errors_even_if_only_one_class_is_left(evaluate, tune):
    splits = draw_splits(DATA, 0, 12, None, "unstratified")
    outcomes = evaluate(DATA, splits, "sklearn.svm.SVC", labeled=2, tune=tune)
    counts = set()
    for repeat, outcome in enumerate(outcomes):
        y, row = splits.labels(repeat, 2), outcome.row
        shown = set(y[y >= 0])
        counts.add(len(shown))
        assert (row["status"], row["repeat"], outcome.scored.sum()) == ("ok", repeat, 88)
        assert set(outcome.predicted) <= shown
        assert row["accuracy"] == np.mean((outcome.predicted == DATA.y)[y < 0])
        assert row.get("one_class", False) == (len(shown) == 1)
    assert counts == {1, 2}


def test_held_out_points_get_the_only_class_that_was_drawn(evaluate):
    outcome = evaluate(DATA, draw_splits(DATA, 0, 1, 10, "unstratified"), "lap", labeled=1)
    assert outcome.row["accuracy"] == pytest.approx(1 / 3) and outcome.scored.sum() == 60


def test_splits_that_were_stored_without_their_kind_are_per_class(tmp_path):
    splits = draw_splits(DATA, 0, 1, None, "random")
    with hdf5.writing(tmp_path / "old.h5", {}) as file:
        for name in ("turn", "y", "official"):
            hdf5.put(file, name, getattr(splits, name))
    assert np.sum(read_splits(tmp_path / "old.h5").labels(0, 2) >= 0) == 6

"""Metrics in a benchmark: their direction, their probabilities, and users' own."""

import numpy as np
import pytest
from helpers import blobs
from sklearn import metrics as reference
from sklearn.linear_model import LogisticRegression

from lapweave import InputError, learner, metric
from lapweave._utils.errors import cause_of
from lapweave.data.dataset import Dataset
from lapweave.data.splits import draw_splits
from lapweave.estimators.functions import as_points
from lapweave.numerics.arrays import one_hot
from lapweave.pipeline.jobs.evaluation import Evaluation
from lapweave.pipeline.jobs.training_sets import TrainingSet
from lapweave.pipeline.recipes import Condition, CurveRecipe, Tuning
from lapweave.selection.metric_plugins import find_metric

pytestmark = pytest.mark.usefixtures("own_registry")
X, TRUTH = blobs(spread=3)
NAMES = ["a", "b", "c"]
SPLITS = draw_splits(Dataset(X, TRUTH, NAMES, []), 0, 2, None, "random")


def rows(method, metrics, labeled=5, grid=None, select="validation", truth=TRUTH, **more):
    condition = Condition(value="", labeled=labeled, options={})
    recipe = CurveRecipe(
        method=method,
        plugins=[],
        runs_users_code=False,
        conditions=[condition],
        metrics=metrics,
        seed=0,
        tuning=grid and Tuning(grid=grid, select=select, search="grid", labeled=None),
        **more,
    )
    points = as_points(X)
    training = TrainingSet(0, [0, 1], np.ones(len(X), bool), None, points, points)
    evaluation = Evaluation(recipe, Dataset(X, truth, NAMES, []), SPLITS, training, cause_of)
    return [outcome.row for outcome in evaluation.run(condition)]


def test_a_methods_own_probabilities_are_judged_unchanged():
    row, _ = rows("sklearn.linear_model.LogisticRegression", ["log_loss"])
    hidden = SPLITS.labels(0, 5) < 0
    P = LogisticRegression().fit(X[~hidden], TRUTH[~hidden]).predict_proba(X[hidden])
    assert row["probabilities"] == "own"
    assert row["log_loss"] == pytest.approx(reference.log_loss(TRUTH[hidden], P))
    assert rows("sklearn.svm.SVC", ["log_loss"])[0]["probabilities"] == "calibrated"


@pytest.mark.parametrize("method", ["lap", "poisson", "knn"])
def test_calibration_sees_no_hidden_label_and_changes_no_prediction(method):
    seen = []
    metric("spy", higher_is_better=True, takes="probabilities")(lambda _, P, c: seen.append(P) or 0)
    calibrated = rows(method, ["accuracy", "log_loss", "spy"])
    assert [r["accuracy"] for r in calibrated] == [
        r["accuracy"] for r in rows(method, ["accuracy"])
    ]
    assert calibrated[0]["probabilities"] == "calibrated" and calibrated[0]["log_loss"] < np.log(3)
    rows(method, ["spy"], truth=np.where(SPLITS.labels(0, 5) < 0, (TRUTH + 1) % 3, TRUTH))
    assert np.array_equal(seen[0], seen[2])


def test_with_one_label_per_class_only_the_metrics_of_probabilities_are_blank():
    row, _ = rows("lap", ["calibration_error", "auc"], labeled=1)
    assert (row["status"], row["probabilities"]) == ("ok", "none: no class has two labels")
    assert np.isnan(row["calibration_error"]) and row["auc"] > 0.5


@pytest.mark.parametrize("select", ["validation", "oracle"])
@pytest.mark.parametrize("first", ["log_loss", "errors"])
def test_tuning_by_a_loss_chooses_the_lowest_and_passes_over_a_failure(first, select):
    metric("errors", higher_is_better=False)(lambda truth, predicted: np.sum(truth != predicted))

    @learner("shifted", matrix="unused", gives_probabilities=True)
    def shifted(graph, y, *, by: int = 0):
        if by == 1:
            raise InputError("no")
        return 0.1 + 0.7 * one_hot((TRUTH + by) % 3)

    for row in rows("shifted", [first], grid={"by": [0, 1, 2]}, select=select):
        best = {"log_loss": -np.log(0.8), "errors": 0}[first]
        assert row["options"] == {"by": 0} and row[first] == pytest.approx(best)
        assert select == "oracle" or row["validation"] == pytest.approx(best)


def test_a_metric_that_is_undefined_on_the_labels_leaves_tuning_to_the_tie_break():
    metric("undefined", higher_is_better=False)(lambda truth, predicted: np.nan)
    row, _ = rows("lap", ["undefined"], grid={"k": [3, 8]})
    assert row["status"] == "ok" and np.isnan(row["validation"]) and "k" in row["options"]


def test_a_plugin_gets_class_names_its_options_and_a_column_for_every_class():
    seen = {}

    @metric("of_labels", higher_is_better=True)
    def of_labels(truth, predicted, *, weight: float):
        seen.update(truth=truth.tolist(), predicted=predicted.tolist())
        return weight

    @metric("of_scores", higher_is_better=True, takes="scores")
    def of_scores(truth, scores, classes):
        seen.update(scores=scores.tolist(), classes=classes.tolist())
        return 0

    judged = np.array([1, 2]), np.array([[-2.0, -1], [0, 0]]), np.array([0, 2])
    assert find_metric("of_labels", {"weight": "1e-3"}, NAMES).function(*judged) == 0.001
    find_metric("of_scores", {}, NAMES).function(*judged)
    assert seen == {
        "truth": ["b", "c"],
        "predicted": ["c", ""],
        "scores": [[-2, -2, -1], [0, 0, 0]],
        "classes": NAMES,
    }


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda truth, predicted: truth == predicted, "it must return one number, not ndarray"),
        (lambda truth, predicted: None, "it must return one number, not NoneType"),
        (lambda truth, predicted: np.inf, "return NaN where it is undefined"),
        (lambda truth, predicted: 93, "declared a share, but returned 93"),
        (lambda truth, predicted: 1 / 0, "ZeroDivisionError: division by zero (test_metric_use.py"),
    ],
)
def test_a_faulty_metric_is_named_with_its_file_and_line(function, message):
    metric("faulty", higher_is_better=True, is_share=True)(function)
    status = rows("knn", ["faulty"])[0]["status"]
    place = f"(test_metric_use.py, line {function.__code__.co_firstlineno})"
    assert status.startswith(f"failed: the metric 'faulty' {place}: ") and message in status


@pytest.mark.parametrize("name", ["auc", "ap", "status", "accuracy_std"])
def test_a_metric_cannot_take_the_name_of_another_column(name):
    with pytest.raises(InputError, match="which lapweave has"):
        metric(name, higher_is_better=True)(lambda truth, predicted: 0)

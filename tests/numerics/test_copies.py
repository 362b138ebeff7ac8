import tracemalloc

import numpy as np
import pandas as pd
import pytest
from helpers import dense, fit, predict
from project import Project, small_config
from scipy import sparse

from lapweave import (
    ManifoldClassifier,
    TransductiveClassifier,
    build_matrix,
    load_matrix,
    transduce,
)
from lapweave.core.method import Method
from lapweave.core.points import Points
from lapweave.estimators.functions import as_points
from lapweave.numerics.copies import Copies
from lapweave.selection.cross_validation import validation_scores


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("shape", [(200, 1), (200, 4), (60, 40), (1, 3)])
def test_distinct_rows_are_in_lexicographic_order(form, shape):
    rng = np.random.default_rng(0)
    X = rng.integers(-2, 3, shape) * (rng.random(shape) < 0.3) * 1.0
    X = X[rng.integers(len(X), size=len(X))] * rng.choice([-1, 1], (len(X), 1))
    rows, index, counts = np.unique(X, axis=0, return_inverse=True, return_counts=True)
    copies = Copies.of(form(X))
    assert np.array_equal(X[copies.first], rows)
    assert np.array_equal(copies.index, index)
    assert np.array_equal(copies.counts, counts)
    assert np.array_equal(Copies.of(form(0.37 * X + 5)).index, index)


def test_equal_rows_in_other_groups_or_on_a_given_graph_are_not_copies():
    X = np.array([[1.0], [0], [1], [1]])
    assert Points(X).copies.counts.tolist() == [1, 3]
    assert Points(X, class_groups=np.array([1, 0, 0, 1])).copies.index.tolist() == [2, 0, 1, 2]
    assert not Points(X, sparse.csr_array(1 - np.eye(4))).copies.found


def survey(rng, n=1500):
    """Six answers per person, each following the class nine times in ten."""
    truth = np.arange(n) % 2
    X = truth[:, None] ^ np.array([0, 1, 1, 0, 1, 0]) ^ (rng.random((n, 6)) < 0.1)
    return X, truth, np.where(np.arange(n) < 20, truth, -1)


@pytest.mark.parametrize("method", ["lap", "nlap", "tcpa", "poisson", "lap+kls", "knn"])
def test_hundreds_of_copies_leave_a_method_accurate_and_every_row_reached(method, rng):
    X, truth, y = survey(rng)
    predicted = predict(method, X, y)
    assert predicted.min() == 0 and np.mean(predicted == truth) > 0.95


def test_the_matrix_on_all_rows_gives_the_labels_of_the_one_on_distinct_rows(rng):
    X, _, y = survey(rng, 400)
    assert np.mean(transduce(build_matrix("lap", X), y) == predict("lap", X, y)) > 0.99


@pytest.mark.parametrize("method", ["lap", "poisson", "lap+kls", "svm", "logistic", "knn"])
@pytest.mark.parametrize("labels", [[0, 1, 1], [1, 0, 0], [1, 1, 0], [0, 0, 1]])
def test_labeled_copies_that_disagree_are_outvoted(method, labels):
    X = np.array([[0.0]] * 5 + [[-1], [1]])
    assert predict(method, X, np.array([*labels, -1, -1, 0, 1]))[3] == np.median(labels)


@pytest.mark.parametrize("method", ["lap", "nlap", "tcpa", "plap", "poisson", "lap+kls", "lpp_knn"])
def test_rows_that_are_all_alike_get_one_answer(method):
    predicted = predict(method, np.ones((12, 3)), np.r_[0, 1, 1, [-1] * 9])
    # Poisson's sources cancel, which leaves the rows unreached.
    assert (predicted == (-1 if method == "poisson" else 1)).all()


def test_leave_one_out_among_copies_equals_refitting(rng):
    X, y = rng.integers(0, 4, (80, 2)), np.r_[rng.integers(0, 3, 30), [-1] * 50]
    options = {"k": 4, "label_weight": 5.0}
    (found,) = validation_scores(Method.named("lap"), as_points(X), y, [options])
    for row in range(30):
        refit = fit("lap", X, np.where(np.arange(80) == row, -1, y), **options)
        np.testing.assert_allclose(found[row], refit.scores[row], atol=1e-5)


@pytest.mark.parametrize("estimator", [TransductiveClassifier, ManifoldClassifier])
def test_many_copies_of_ten_rows_take_little_memory(estimator, rng):
    kinds = np.arange(100_000) % 10
    X, y = rng.normal(size=(10, 12))[kinds], np.where(np.arange(100_000) < 30, kinds % 2, -1)
    estimator().fit(X[:100], y[:100])
    tracemalloc.start()
    fitted = estimator().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6 * X.nbytes
    assert np.array_equal(fitted.transduction_, kinds % 2)


def test_a_run_stores_the_distinct_rows_matrix_and_loads_it_for_all_rows(tmp_path, rng):
    X, truth, _ = survey(rng, 120)
    pd.DataFrame(X).add_prefix("q").assign(label=truth).to_csv(tmp_path / "own.csv", index=False)
    project = Project(tmp_path, small_config(methods=["lap", "lap+kls"], sweep={"k": [6]}))
    project.run("--", "scores")
    assert (project.scores().status == "ok").all()
    stored = load_matrix("own", "lap", results=tmp_path / "results")
    np.testing.assert_allclose(dense(stored), dense(build_matrix("lap", X, k=6)))


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("lap+ensemble+kls", {}),
        ("lap+ensemble", {"members": {"within_groups": [False, True]}}),
        ("lap+kls", {"within_groups": True}),
        ("tcpa+kls", {"metric": "cosine"}),
    ],
)
def test_views_groups_and_directions_have_their_own_copies(method, options, rng):
    X, truth, y = survey(rng, 300)

    def scores(rows):
        views = {"left": slice(0, 3), "right": slice(3, 6)}
        points = Points(X[rows] + 1.0, views=views, class_groups=truth[rows])
        return next(Method.named(method).fit(points, y[rows][None], options)).scores

    order, expected = rng.permutation(300), scores(np.arange(300))
    np.testing.assert_allclose(scores(order), expected[order], atol=1e-6)
    assert np.mean(expected.argmax(axis=1) == truth) > 0.9


def test_class_groups_tell_no_copies_apart_unless_they_are_asked_for(rng):
    X, truth = rng.integers(0, 2, (100, 4)) * 1.0, np.arange(100) % 2
    y = np.where(np.arange(100) < 30, truth, -1)
    (found,) = Method.named("lap").fit(Points(X, class_groups=truth), y[None], {})
    np.testing.assert_array_equal(found.scores, fit("lap", X, y).scores)


def test_a_precomputed_kernel_with_copies_equals_the_linear_one(rng):
    X, y = rng.normal(size=(30, 4))[rng.integers(30, size=90)], np.r_[[0, 1] * 6, [-1] * 78]
    K = (X[:, None] * X).sum(axis=2)
    given = fit("lap+kls", K, y, kernel="precomputed")
    np.testing.assert_allclose(
        given.scores, fit("lap+kls", X, y, kernel="linear").scores, atol=1e-6
    )
    np.testing.assert_allclose(given.extend(K), given.scores, atol=1e-6)

"""Inputs on which similar tools fail. Those about files, splits or reports are tested there."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from helpers import blobs, dense, fit, hide, predict
from scipy import sparse
from sklearn.datasets import load_digits

from lapweave import (
    AutoClassifier,
    ManifoldClassifier,
    TransductiveClassifier,
    build_matrix,
    transduce,
)
from lapweave._utils.errors import InputError
from lapweave.core.registry import find, names
from lapweave.selection.metrics import accuracy

EVERY_ESTIMATOR = pytest.mark.parametrize(
    "estimator", [TransductiveClassifier, ManifoldClassifier, AutoClassifier]
)
METHODS = [
    name
    for name in names()
    if find(name).kind != "modifier" and "lapweave." in find(name).function.__module__
]
X, TRUTH = blobs()
Y = hide(TRUTH, 3)


@EVERY_ESTIMATOR
def test_raw_digits_get_the_predictions_of_any_multiple(estimator):
    X, y = (part[:400] for part in load_digits(return_X_y=True))
    raw, scaled = (estimator().fit(factor * X, hide(y, 3)).transduction_ for factor in (1, 1 / 255))
    np.testing.assert_array_equal(raw, scaled)
    assert np.mean(raw == y) > 0.85


def test_a_group_without_labels_is_unreached_in_a_benchmark_and_flagged_in_a_prediction():
    X, y = np.array([[0], [1], [2], [100], [101], [102]]), np.array([0, 1, -1, -1, -1, -1])
    assert transduce(build_matrix("lap", X, k=2), y).tolist() == [0, 1, 1, -1, -1, -1]
    assert accuracy(np.zeros(3, int), fit("lap", X, y, k=2).scores[3:], np.arange(2)) == 0
    assert predict("lap", X, y, k=2, fill_unreached=True).tolist() == [0, 1, 1, 1, 1, 1]
    fitted = TransductiveClassifier(k=2).fit(X, y)
    assert fitted.transduction_.tolist() == [0, 1, 1, 1, 1, 1] and fitted.predict([[101.5]]) == 1
    assert fitted.unreached_.tolist() == [False] * 3 + [True] * 3


@pytest.mark.parametrize(
    ("estimator", "n"),
    [
        (TransductiveClassifier, 100),
        (TransductiveClassifier, 3000),
        (ManifoldClassifier, 100),
        (AutoClassifier, 100),
    ],
)
def test_each_half_of_a_chain_takes_its_ends_class(estimator, n):
    y = np.r_[0, np.full(n - 2, -1), 1]
    assert estimator().fit(np.arange(n)[:, None], y).transduction_.tolist() == [0] * (n // 2) + [
        1
    ] * (n // 2)


@pytest.mark.parametrize("blank", [-1, "-1", "", None, np.nan, pd.NA])
@pytest.mark.parametrize("container", [list, np.array, pd.Series])
def test_blank_or_minus_one_beside_names_is_no_class(blank, container):

    fitted = TransductiveClassifier().fit(X, container(["abc"[c] if c >= 0 else blank for c in Y]))
    assert fitted.classes_.tolist() == ["a", "b", "c"] and set(fitted.transduction_) == set("abc")


def test_a_string_that_spells_a_missing_value_is_a_class_in_an_array():
    names = ["NA", "None", "null"]
    fitted = TransductiveClassifier().fit(X, [names[c] if c >= 0 else None for c in Y])
    assert fitted.classes_.tolist() == names


def test_minus_one_and_plus_one_in_an_array_get_an_error_that_names_the_cause():
    with pytest.raises(InputError, match="-1 means unlabeled"):
        TransductiveClassifier().fit(X, np.where(TRUTH == 0, 1, -1))


@pytest.mark.parametrize("method", METHODS)
class TestEveryMethod:
    def test_labels_from_one_or_a_class_without_labels_harm_nothing(self, method):
        two = np.where(Y == 1, -1, Y // 2)
        np.testing.assert_array_equal(
            predict(method, X, np.where(two >= 0, 1 + 2 * two, -1)), 1 + 2 * predict(method, X, two)
        )

    def test_eleven_copies_of_a_row_leave_the_others_unharmed(self, method):
        copies, shown = np.vstack([X, np.tile(X[-1], (10, 1))]), np.r_[Y, np.full(10, -1)]
        assert (
            np.mean(predict(method, copies, shown)[:90] == TRUTH)
            >= np.mean(predict(method, X, Y) == TRUTH) - 0.1
        )


def test_poisson_solves_separate_clusters_one_by_one():
    apart = X + 1000 * (TRUTH == 2)[:, None]
    assert np.abs(fit("poisson", apart, Y).scores).max() < 10
    np.testing.assert_array_equal(
        predict("poisson", apart, Y)[TRUTH < 2], predict("poisson", X[TRUTH < 2], Y[TRUTH < 2])
    )
    assert (predict("poisson", apart, Y)[TRUTH == 2] == 2).all()


def test_cosine_weights_of_opposite_vectors_are_not_negative(rng):
    y = np.arange(40) % 2
    X = (2 * y - 1)[:, None] * rng.uniform(1, 100, (40, 1)) * rng.normal(3, 1, (40, 5))
    L = build_matrix("lap", X, k=30, metric="cosine")
    assert np.triu(dense(L), 1).max() <= 0
    np.testing.assert_array_equal(transduce(L, hide(y, 2)), y)


@pytest.mark.parametrize("estimator", [TransductiveClassifier, AutoClassifier])
def test_a_graph_alone_is_accepted_and_a_directed_one_is_said_to_be_made_symmetric(estimator):
    with pytest.warns(UserWarning, match="directed"):
        fitted = estimator().fit(
            None, ["a", None, None, None, None, "b"], graph=sparse.eye_array(6, k=1)
        )
    assert "".join(fitted.transduction_) == "aaabbb"


@pytest.mark.parametrize("name", ["ll", "tcpa"])
def test_wide_patches_are_built_in_blocks(name, rng):
    X = rng.normal(size=(500, 4000))
    build_matrix(name, X[:100], k=5)
    tracemalloc.start()
    build_matrix(name, X, k=50)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50 * X.nbytes / 8


def test_a_remark_among_a_frames_numbers_is_named_and_counts_as_missing():
    frame = pd.DataFrame(X).astype({2: object})
    frame.loc[7, 2] = "n.d."
    with pytest.warns(UserWarning, match=r"count as missing: 1 in '2' \('n\.d\.' in row 8\)"):
        model = AutoClassifier().fit(frame, Y)
    filled = X.copy()
    filled[7, 2] = np.median(np.delete(X[:, 2], 7))
    np.testing.assert_array_equal(model.scores_, AutoClassifier().fit(filled, Y).scores_)


def test_lda_works_with_two_labels_per_class_in_1024_dimensions():
    X, y = blobs(100, d=1024, classes=10, spread=3)
    assert np.mean(predict("lda_knn", X, hide(y, 2)) == y) > 0.95


@pytest.mark.parametrize(
    "method", ["plap+kls", "hplap", "hessian", "pca_knn", "lda_knn", "lpp_knn"]
)
def test_the_signs_of_eigenvectors_change_no_score(method, monkeypatch, rng):
    expected, eigh = fit(method, X, Y).scores, np.linalg.eigh

    def flipping(A):
        values, V = eigh(A)
        return values, V * rng.choice([-1, 1], V.shape[-1])

    monkeypatch.setattr(np.linalg, "eigh", flipping)
    np.testing.assert_allclose(fit(method, X, Y).scores, expected, atol=1e-6)


def test_labels_may_be_bytes_in_any_encoding():
    y = np.array(["café".encode(), b"", b"", "thé".encode("latin-1")])
    model = TransductiveClassifier(k=1).fit([[0], [1], [8], [9]], y)
    assert model.transduction_.tolist() == y[[0, 0, 3, 3]].tolist()

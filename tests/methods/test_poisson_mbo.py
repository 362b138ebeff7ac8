from dataclasses import replace

import literal
import numpy as np
import pytest
from helpers import blobs, fit, hide, predict
from scipy import sparse

from lapweave import InputError, TransductiveClassifier
from lapweave.core.method import Method
from lapweave.estimators.functions import as_points
from lapweave.numerics.products import Recurrence
from lapweave.selection.cross_validation import validation_scores

X, TRUTH = blobs(300, spread=2)
Y = hide(TRUTH, 2)
MBO = Method.named("poisson_mbo")


def literal_mbo(W, y, start, sizes):
    """The paper's scheme, with plain gradient steps on the class factors."""
    L, Q = np.diag(W.sum(axis=1)) - W, y[:, None] == range(3)
    B = (Q - Q[y >= 0].mean(axis=0)) * (y >= 0)[:, None]
    labels, factors = start, np.ones(3)
    for _ in range(20):
        U = np.eye(3)[labels]
        for _ in range(40):
            U = U - (L @ U - B) / L.max()
        for _ in range(10_000):
            labels = ((U - U.min()) * factors).argmax(axis=1)
            if not (excess := np.bincount(labels, minlength=3) - sizes).any():
                break
            factors -= 0.1 * excess / len(y)
    return labels


@pytest.mark.parametrize("sizes", [[100, 100, 100], [130, 100, 70]])
def test_poisson_mbo_follows_the_papers_scheme(sizes):
    W = literal.weights(X, k=8, t=9)
    expected = literal_mbo(W / W.max(), Y, predict("poisson", X, Y, k=8, t=9), sizes)
    found = predict("poisson_mbo", X, Y, k=8, t=9, class_sizes=sizes)
    np.testing.assert_array_equal(found, expected)
    assert np.bincount(found).tolist() == sizes


def test_the_sizes_are_those_of_the_labels_unless_they_are_equal():
    y = np.where(TRUTH == 0, hide(TRUTH, 4), Y)
    assert np.bincount(predict("poisson_mbo", X, y)).tolist() == [150, 75, 75]
    assert np.bincount(predict("poisson_mbo", X, y, class_sizes="equal")).tolist() == [100] * 3


def test_copies_count_toward_the_sizes():
    rows = np.r_[:300, np.flatnonzero(TRUTH == 0)[:60]]
    found = predict("poisson_mbo", X[rows], Y[rows], class_sizes="equal")
    np.testing.assert_allclose(np.bincount(found), 120, atol=1)


def test_a_class_without_a_label_is_left_out_of_the_sizes():
    splits = np.array([Y, np.where(Y == 1, -1, Y)])
    _, fitted = MBO.fit(as_points(X), splits, {"class_sizes": [2, 50, 1]})
    assert np.bincount(fitted.scores.argmax(axis=1)).tolist() == [200, 100]


def test_validation_keeps_each_size_with_its_class_when_one_has_no_label():
    y, points = np.where(hide(TRUTH, 5) == 1, -1, hide(TRUTH, 5)), as_points(X)
    (listed,) = validation_scores(MBO, points, y, [{"class_sizes": [2, 50, 1]}])
    (packed,) = validation_scores(MBO, points, np.minimum(y, 1), [{"class_sizes": [2, 1]}])
    np.testing.assert_array_equal(listed, packed)


def test_a_split_scores_the_same_beside_others():
    splits = np.array([hide(TRUTH, 1 + seed % 3, seed) for seed in range(12)])
    for y, fitted in zip(splits, MBO.fit(as_points(X), splits, {}), strict=True):
        np.testing.assert_array_equal(fitted.scores, fit("poisson_mbo", X, y).scores)


def test_sizes_that_the_components_forbid_are_met_as_nearly_as_they_allow():
    """One ring has only class 0. Classes 1 and 2 share a longer one, in the ratio asked for."""
    rings = [sum(np.roll(np.eye(n), step, 1) for step in (-2, -1, 1, 2)) for n in (10, 100)]
    y = np.full(110, -1)
    y[[0, 20, 70]] = 0, 1, 2
    points = as_points(None, sparse.block_diag(rings))
    (fitted,) = MBO.fit(points, y[None], {"class_sizes": [50, 3, 2]})
    np.testing.assert_allclose(np.bincount(fitted.scores.argmax(axis=1)), [10, 60, 40], atol=1)


def test_the_true_sizes_reach_the_learner_only_if_it_asks_for_them():
    knowing = replace(MBO, true_class_sizes=(6, 3, 1))
    for sizes, expected in ("oracle", [180, 90, 30]), ("labels", [100] * 3):
        (fitted,) = knowing.fit(as_points(X), Y[None], {"class_sizes": sizes})
        assert np.bincount(fitted.scores.argmax(axis=1)).tolist() == expected


@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        ("oracle", "only a benchmark"),
        ([1, 2], "2 numbers for 3 classes"),
        ([1, 2, 3, 4], "4 numbers for 3 classes"),
        ([1, 0, 1], "class_sizes"),
        (True, "'labels', 'equal' or 'oracle'"),
    ],
)
def test_sizes_that_cannot_be_used_are_refused(sizes, message):
    model = TransductiveClassifier(learner="poisson_mbo", regularizer_params={"class_sizes": sizes})
    with pytest.raises(InputError, match=message):
        model.fit(X, Y)


@pytest.mark.parametrize(("columns", "steps"), [(1, 0), (32, 1), (70, 6)])
def test_a_recurrence_is_its_matrix_products(columns, steps, rng):
    A = sparse.random_array((50, 50), density=0.03, rng=rng, format="csr")
    A = A + 0.5 * A.T
    start, B = rng.normal(size=(2, 50, columns))
    U = start
    for _ in range(steps):
        U = A.toarray() @ U + B
    found = Recurrence.of(A, rng.permutation(50)).run(start, B, steps)
    np.testing.assert_allclose(found, U, atol=1e-6 * np.abs(U).max())

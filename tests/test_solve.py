import literal
import numpy as np
import pytest
from helpers import blobs, dense, fit, hide
from scipy import sparse
from scipy.sparse.linalg import splu
from sklearn.datasets import load_digits, make_moons

from lapweave import build_matrix, transduce
from lapweave.errors import InputError
from lapweave.library import as_points
from lapweave.method import Method
from lapweave.validation import validation_scores


def direct(L, y):
    u = np.where(y >= 0, 1e4, 1e-6)
    A = sparse.csc_array(L + sparse.diags_array(u))
    F = splu(A, "MMD_AT_PLUS_A", diag_pivot_thresh=0).solve(
        u[:, None] * (y[:, None] == np.arange(y.max() + 1))
    )
    return np.where(F.any(axis=1), F.argmax(axis=1), -1)


@pytest.mark.parametrize("labeled", [1, 20])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        *[(name, {"t": t}) for name in ("lap", "nlap") for t in (1.0, 10.0, 30.0, 100.0, None)],
        *[(name, {"mu": mu}) for name in ("ll", "tcpa") for mu in (1e-3, 1.0, None)],
        ("lap", {"k": 2}),
        ("hessian", {"k": 10}),
        ("nlap", {"power": 3}),
    ],
)
def test_the_fast_solve_gives_the_direct_solves_labels(name, options, labeled):
    X, y = (part[:900] for part in load_digits(return_X_y=True))
    L, Y = (
        build_matrix(name, X, **{"k": 6} | options),
        np.array([hide(y, labeled, s) for s in range(4)]),
    )
    np.testing.assert_array_equal(transduce(L, Y), [direct(L, labels) for labels in Y])


@pytest.mark.parametrize("name", ["lap", "nlap", "tcpa"])
def test_a_large_graph_with_outliers_and_islands_gets_the_direct_solves_labels(name, rng):
    X, y = make_moons(12_000, noise=0.15, random_state=0)
    X[:20], X[20:40] = 3 * rng.normal(size=(20, 2)), 50 + rng.normal(size=(20, 2)) / 50
    Y = np.array([np.r_[np.full(40, -1), hide(y[40:], 30, seed)] for seed in range(3)])
    L = build_matrix(name, X)
    np.testing.assert_array_equal(transduce(L, Y), [direct(L, labels) for labels in Y])


@pytest.mark.parametrize("bridge", 10.0 ** -np.arange(1, 12))
def test_a_weakly_joined_cluster_takes_the_class_that_holds_it_more(bridge, rng):
    W = sparse.block_diag([literal.weights(rng.normal(size=(200, 5)), 8, 5.0)] * 3).tolil()
    W[0, 400], W[200, 401] = bridge, 1.05 * bridge
    y = np.full(600, -1)
    y[:20], y[200:220] = 0, 1
    assert (transduce(build_matrix("lap", graph=W.maximum(W.T)), y)[400:] == 1).all()


def test_a_dense_matrix_gives_the_same_labels():
    X, y = blobs(400, spread=2)
    L, shown = build_matrix("tcpa", X), hide(y, 3)
    np.testing.assert_array_equal(transduce(dense(L), shown), literal.transduce(dense(L), shown))


def test_labels_need_not_be_consecutive_and_a_split_may_lack_a_class():
    X, y = blobs()
    L, Y = build_matrix("ll", X), np.array([hide(y, 3), np.where(y == 1, -1, hide(y, 3))])
    names = np.array([10, 500, 7, -1])
    expected = [names[literal.transduce(dense(L), labels)] for labels in Y]
    np.testing.assert_array_equal(transduce(L, names[Y]), expected)


@pytest.mark.parametrize(
    ("L", "y", "message"),
    [
        (np.eye(3), [0, 1], r"must be \(3,\)"),
        (np.eye(3), [0.5, 1, 1], "whole numbers"),
        (np.eye(3), [-1, -1, -1], "no point is labeled"),
        (np.triu(np.ones((3, 3))), [0, 1, -1], "symmetric"),
        (np.full((3, 3), np.nan), [0, 1, -1], "NaN"),
    ],
)
def test_bad_input_is_named(L, y, message):
    with pytest.raises(InputError, match=message):
        transduce(L, y)


@pytest.mark.parametrize("weight", [1e4, 1.0])
def test_leave_one_out_equals_refitting_without_each_label(weight):
    X, y = blobs(spread=2)
    shown, L = hide(y, 4), dense(build_matrix("tcpa", X))
    (found,) = validation_scores(
        Method.named("tcpa"), as_points(X), shown, [{"label_weight": weight}]
    )
    for scores, i in zip(found, np.flatnonzero(shown >= 0), strict=True):
        without = np.where(np.arange(len(y)) == i, -1, shown)
        np.testing.assert_allclose(scores, literal.scores(L, without, weight)[i], atol=2e-6)


def test_class_mass_gives_each_class_its_share_of_the_labels():
    X, y = blobs(spread=2)
    shown = np.where(np.arange(90) < 4, y, -1)
    np.testing.assert_allclose(
        fit("lap", X, shown, class_mass=True).scores[4:].sum(axis=0), [2, 1, 1]
    )

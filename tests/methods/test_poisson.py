import numpy as np
import pytest
from helpers import blobs, dense, fit, hide, predict
from scipy import sparse

from lapweave import build_matrix
from lapweave.core.method import Method
from lapweave.estimators.functions import as_points


def laplacian_and_sources(X, shown):
    L = dense(build_matrix("lap", X))
    Q = shown[:, None] == np.arange(shown.max() + 1)
    strongest = -L.min()
    return L / strongest, (Q - Q[shown >= 0].mean(axis=0)) * (shown >= 0)[:, None]


def scores_on_graph(W, y, **options):
    points = as_points(None, sparse.csr_array(W))
    return next(Method.named("poisson").fit(points, y[None], options)).scores


@pytest.mark.parametrize("n", [90, 1200])
def test_poisson_solves_its_equation(n):
    X, y = blobs(n, spread=2)
    shown = hide(y, 2)
    L, B = laplacian_and_sources(X, shown)
    U = np.linalg.solve(L + 0.1 * 6 / n * np.diag(np.diag(L)), B)
    np.testing.assert_allclose(fit("poisson", X, shown).scores, U, atol=1e-5)
    np.testing.assert_array_equal(predict("poisson", X, shown), U.argmax(axis=1))


@pytest.mark.parametrize("n", [90, 600])
def test_without_damping_it_is_the_papers_equation(n):
    X, y = blobs(n, spread=2)
    shown = hide(y, 2)
    L, B = laplacian_and_sources(X, shown)
    U = np.linalg.pinv(L, hermitian=True) @ B
    U -= np.diag(L) @ U / np.trace(L)
    np.testing.assert_allclose(fit("poisson", X, shown, damping=1e-9).scores, U, atol=1e-4)


@pytest.mark.parametrize("bridge", [0, 1e-9, 1e-6, 1e-3, 1])
def test_a_weak_edge_does_not_hand_a_cluster_to_its_commonest_label(bridge):
    """Each of two rings has an arc of either class; one ring has more labels of class 0."""
    ring = sum(np.roll(np.eye(200), step, axis=1) for step in (-3, -2, -1, 1, 2, 3))
    W = np.kron(np.eye(2), ring)
    W[0, 200] = W[200, 0] = bridge
    y = np.full(400, -1)
    y[[30, 50, 70, 250]], y[[150, 330, 350, 370]] = 0, 1
    labels = scores_on_graph(W, y).argmax(axis=1)
    assert (labels[145:156] == 1).all()
    assert (labels[245:256] == 0).all()


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_weights_units_do_not_change_the_scores(unit):
    X, y = blobs(400, spread=2)
    L, shown = dense(build_matrix("lap", X)), hide(y, 2)
    W = np.diag(np.diag(L)) - L
    np.testing.assert_allclose(
        scores_on_graph(unit * W, shown), scores_on_graph(W, shown), atol=1e-5
    )


def test_a_split_scores_the_same_beside_splits_with_other_numbers_of_labels():
    X, y = blobs(spread=2)
    Y = np.array([hide(y, 1), hide(y, 9), hide(y, 1, seed=1)])
    for shown, fitted in zip(Y, Method.named("poisson").fit(as_points(X), Y, {}), strict=True):
        np.testing.assert_allclose(fitted.scores, fit("poisson", X, shown).scores)


def test_a_point_without_edges_keeps_its_label_or_is_unreached():
    W = np.pad(1 - np.eye(4), (0, 2))
    scores = scores_on_graph(W, np.array([0, 1, -1, -1, 1, -1]))
    np.testing.assert_array_equal(scores[4:], [[0, 1], [0, 0]])

import literal
import numpy as np
import pytest
from helpers import blobs, fit, hide, predict
from sklearn.semi_supervised import LabelSpreading

from lapweave.core.method import Method
from lapweave.estimators.functions import as_points


@pytest.mark.parametrize("method", ["spreading", "nlap+spreading"])
@pytest.mark.parametrize(("n", "alpha"), [(90, 0.99), (500, 0.95), (500, 0.2)])
def test_spreading_solves_its_equation(method, n, alpha):
    X, truth = blobs(n, spread=2)
    y = hide(truth, 2)
    S = np.eye(n) - literal.nlap(X, k=5, t=9)
    F = np.linalg.solve(np.eye(n) - alpha * S, y[:, None] == range(3))
    found = fit(method, X, y, k=5, t=9, alpha=alpha).scores
    np.testing.assert_allclose(found, F, atol=1e-4)
    np.testing.assert_array_equal(found.argmax(axis=1), F.argmax(axis=1))


def test_it_gives_scikit_learns_labels():
    X, truth = blobs(200, spread=2)
    y, W = hide(truth, 3), literal.weights(X, k=5, t=9)
    peer = LabelSpreading(lambda A, B: W, alpha=0.95, max_iter=1000, tol=1e-9).fit(X, y)
    np.testing.assert_array_equal(predict("spreading", X, y, k=5, t=9), peer.transduction_)


def test_a_split_scores_the_same_beside_others():
    X, truth = blobs(spread=2)
    Y = np.array([hide(truth, 1), hide(truth, 9)])
    for y, fitted in zip(Y, Method.named("spreading").fit(as_points(X), Y, {}), strict=True):
        np.testing.assert_allclose(fitted.scores, fit("spreading", X, y).scores)

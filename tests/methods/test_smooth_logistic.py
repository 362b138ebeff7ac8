import pickle

import literal
import numpy as np
import pytest
from helpers import blobs, fit, hide
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from lapweave import InputError, TransductiveClassifier
from lapweave.core.method import Method
from lapweave.core.points import Points
from lapweave.estimators.functions import as_points
from lapweave.methods.learners import smooth_logistic
from lapweave.numerics.class_factors import class_factors, reweighted
from lapweave.numerics.softmax import fit_softmax, softmax

X, TRUTH = blobs(120, d=40, spread=5)
Y = hide(TRUTH, 4)
METHOD = Method.named("smooth_logistic")


def exact_regression(C):
    return LogisticRegression(C=C, solver="newton-cg", tol=1e-9)


@pytest.mark.parametrize(("feature_alpha", "score_alpha"), [(0.8, 0.7), (0, 0.5), (1, 0)])
def test_smooth_logistic_follows_its_formula(feature_alpha, score_alpha):
    W = literal.weights(X, k=5, t=2000)
    S = W / W.max() + np.eye(len(X))
    S /= S.sum(axis=1, keepdims=True)

    def smooth(start, alpha):
        Z = start
        for _ in range(10):
            Z = (1 - alpha) * start + alpha * S @ Z
        return Z

    Z = smooth(X - X.mean(axis=0), feature_alpha)
    Z /= np.linalg.norm(Z, axis=1, keepdims=True)
    P = exact_regression(30).fit(Z[Y >= 0], Y[Y >= 0]).predict_proba(Z)
    P[Y >= 0] = np.eye(3)[Y[Y >= 0]]
    alphas = {"feature_alpha": feature_alpha, "score_alpha": score_alpha}
    found = fit("smooth_logistic", X, Y, k=5, t=2000, **alphas).scores
    np.testing.assert_allclose(found, smooth(P, score_alpha), atol=1e-4)


@pytest.mark.parametrize("widest", [4096, 10])
def test_sparse_features_and_principal_components_change_no_score(widest, monkeypatch):
    features = np.maximum(X, 0)
    expected = fit("smooth_logistic", features, Y)
    monkeypatch.setattr(smooth_logistic, "WIDEST", widest)
    (found,) = METHOD.fit(Points(sparse.csr_array(features)), Y[None], {})
    np.testing.assert_allclose(found.scores, expected.scores, atol=1e-4)
    new = 0.9 * features[:9]
    np.testing.assert_allclose(found.extend(sparse.csr_array(new)), expected.extend(new), atol=1e-4)


@pytest.mark.parametrize("sizes", [None, [3, 2, 1]])
def test_a_fitted_row_given_as_new_gets_its_own_scores(sizes):
    fitted = fit("smooth_logistic", X, Y, class_sizes=sizes)
    np.testing.assert_allclose(fitted.extend(X), fitted.scores, atol=1e-5)


def test_without_smoothing_a_row_far_from_any_label_gets_the_regressions_probabilities():
    """A row among labeled ones would borrow from their labels too."""
    new = X[Y < 0] + 1
    Z, Z_new = (normalize(rows - X.mean(axis=0)) for rows in (X, new))
    expected = exact_regression(30).fit(Z[Y >= 0], Y[Y >= 0]).predict_proba(Z_new)
    fitted = fit("smooth_logistic", X, Y, k=1, feature_alpha=0, score_alpha=0)
    np.testing.assert_allclose(fitted.extend(new), expected, atol=1e-4)


def test_a_pickled_estimator_predicts_new_rows():
    features, truth = blobs(300, d=40, spread=3)
    model = TransductiveClassifier(learner="smooth_logistic")
    model = pickle.loads(pickle.dumps(model.fit(features[:200], hide(truth[:200], 1))))
    assert model.score(features[200:], truth[200:]) > 0.95


def test_a_split_scores_the_same_beside_others():
    splits = np.array([Y, hide(TRUTH, 1)])
    for y, fitted in zip(splits, METHOD.fit(as_points(X), splits, {}), strict=True):
        np.testing.assert_allclose(fitted.scores, fit("smooth_logistic", X, y).scores)


def test_nodes_without_edges_are_classified_by_their_features():
    (fitted,) = METHOD.fit(as_points(X, sparse.csr_array((120, 120))), Y[None], {})
    expected = fit("smooth_logistic", X, Y, feature_alpha=0, score_alpha=0)
    np.testing.assert_allclose(fitted.scores, expected.scores, atol=1e-4)


def test_a_graph_without_features_is_refused():
    with pytest.raises(InputError, match="needs features"):
        next(METHOD.fit(as_points(None, 1 - np.eye(120)), Y[None], {}))


def test_with_class_sizes_the_probabilities_add_up_to_them():
    scores = fit("smooth_logistic", X, Y, class_sizes=[3, 2, 1]).scores
    np.testing.assert_allclose(scores.sum(axis=0), [60, 40, 20], rtol=1e-4)


def test_weaker_class_factors_move_the_sizes_part_of_the_way(rng):
    P, shares = rng.dirichlet([4, 1], size=50), np.array([0.5, 0.5])
    first = [reweighted(P, class_factors(P, shares, strength=s))[:, 0].mean() for s in (0, 0.5, 1)]
    assert first[0] == pytest.approx(P[:, 0].mean())
    assert first[0] - 0.05 > first[1] > first[2] + 0.05
    assert first[2] == pytest.approx(0.5)


@pytest.mark.parametrize(("rows", "d", "classes"), [(6, 50, 3), (200, 3, 4), (100, 30, 20)])
@pytest.mark.parametrize("C", [0.01, 30, 1000])
def test_softmax_regression_gives_scikit_learns_probabilities(rows, d, classes, C, rng):
    features, y = blobs(2 * rows, d, classes, spread=3)
    features, weights = features / (4 * d**0.5) + 1, rng.integers(1, 4, rows)
    slopes, intercept = fit_softmax(
        features[:rows], weights[:, None] * np.eye(classes)[y[:rows]], C
    )
    peer = exact_regression(C).fit(features[:rows], y[:rows], weights)
    found = softmax(slopes(features) + intercept)
    np.testing.assert_allclose(found, peer.predict_proba(features), atol=2e-4)


@pytest.mark.parametrize("C", [1e-12, 1e12])
@pytest.mark.parametrize("spread", [0, 1])
def test_softmax_regression_stays_finite_at_the_extremes(C, spread):
    slopes, intercept = fit_softmax(spread * X[:6], np.eye(3)[TRUTH[:6]], C)
    expected = np.eye(3)[TRUTH[:6]] if spread * C > 1 else 1 / 3
    np.testing.assert_allclose(softmax(slopes(spread * X[:6]) + intercept), expected, atol=1e-4)

import literal
import numpy as np
import pytest
from helpers import blobs, fit, hide, predict
from scipy import linalg, sparse
from scipy.optimize import approx_fprime, minimize
from scipy.sparse.csgraph import floyd_warshall
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.svm import SVC

from lapweave.estimators.functions import as_points
from lapweave.methods.baselines._path_embedding import classical_scaling, path_distances
from lapweave.methods.baselines._tsvm_objective import Problems, descend

X, TRUTH = blobs(150, d=6, classes=4, spread=2)
Y = hide(TRUTH, 8)
LABELED = Y >= 0


def nearest(Z):
    return Y[LABELED][cdist(Z, Z[LABELED]).argmin(axis=1)]


def test_knn_takes_the_nearest_label():
    np.testing.assert_array_equal(predict("knn", X, Y), nearest(X))


@pytest.mark.parametrize("count", [2, None])
def test_pca_knn_is_scikit_learns_pca(count):
    expected = nearest(PCA(count or 0.95).fit_transform(X))
    np.testing.assert_array_equal(predict("pca_knn", X, Y, n_components=count), expected)


@pytest.mark.parametrize("count", [2, None])
def test_lda_knn_is_scikit_learns_lda(count):
    lda = LinearDiscriminantAnalysis(n_components=count).fit(X[LABELED], Y[LABELED])
    np.testing.assert_array_equal(
        predict("lda_knn", X, Y, n_components=count), nearest(lda.transform(X))
    )


def test_lpp_knn_solves_the_generalized_eigenproblem():
    W, Z = literal.weights(X, 5, 1000.0), PCA(0.95).fit_transform(X)
    D = np.diag(W.sum(axis=1))
    Z -= np.diag(D) @ Z / np.trace(D)
    axes = linalg.eigh(Z.T @ (D - W) @ Z, Z.T @ D @ Z)[1][:, :3]
    np.testing.assert_array_equal(
        predict("lpp_knn", X, Y, n_components=3, t=1000.0), nearest(Z @ axes)
    )


def test_path_distances_run_from_plain_length_to_the_longest_step():
    points, D = as_points(X), squareform(pdist(X) / pdist(X).mean())
    np.testing.assert_allclose(path_distances(points, 0, None), D, atol=1e-9)
    np.testing.assert_allclose(
        path_distances(points, 4, None), np.log1p(floyd_warshall(np.expm1(4 * D))) / 4, atol=1e-9
    )
    for pivot in range(len(D)):
        D = np.minimum(D, np.maximum(D[:, [pivot]], D[[pivot]]))
    np.testing.assert_allclose(path_distances(points, np.inf, None), D, atol=1e-9)


@pytest.mark.parametrize("rho", [0, 2, np.inf])
def test_unreachable_pairs_are_twice_as_far_as_the_farthest(rho):
    D = path_distances(as_points([[0.0], [1], [2], [100], [101], [102]]), rho, 2)
    np.testing.assert_allclose(D[:3, 3:], 2 * D[:3, :3].max())


def test_classical_scaling_recovers_euclidean_points(rng):
    Z = rng.normal(size=(40, 3))
    np.testing.assert_allclose(pdist(classical_scaling(cdist(Z, Z) ** 2)), pdist(Z))


def tsvm_objective(w, t, C=2.0, C_star=0.7):
    f = (X - X[~LABELED].mean(axis=0)) @ w + t[LABELED].mean()
    slack = np.maximum(0, 1 - t * f)[LABELED]
    return w @ w / 2 + C * slack @ slack + C_star * np.exp(-3 * f[~LABELED] ** 2).sum()


SIGNS = np.where(np.arange(4)[:, None] == Y, 1.0, -1.0) * LABELED


def test_the_tsvm_gradient_passes_finite_differences(rng):
    problems, W = Problems.of(X, SIGNS, 2.0), rng.normal(size=(4, 6)) / 5
    gradients = problems.gradient(W, problems.terms(W, problems.scores(W), 0.7)[1])
    for w, t, gradient in zip(W, SIGNS, gradients, strict=True):
        np.testing.assert_allclose(gradient, approx_fprime(w, tsvm_objective, 1e-8, t), atol=1e-3)


def test_the_tsvm_descent_ends_at_a_local_minimum():
    for w, t in zip(descend(Problems.of(X, SIGNS, 2.0), np.zeros((4, 6)), 0.7), SIGNS, strict=True):
        assert tsvm_objective(w, t) == pytest.approx(
            minimize(tsvm_objective, w, (t,)).fun, rel=1e-4
        )


def test_the_tsvm_keeps_the_balance_of_the_labels():
    np.testing.assert_allclose(fit("graph_tsvm", X, Y).scores[~LABELED].mean(axis=0), -0.5)


@pytest.mark.parametrize("C_scale", [1, 10])
def test_the_tsvm_finds_every_class_from_one_label_among_many_points(C_scale):
    """Annealing alone flattens most classes' scores here, and leaves them no positive point."""
    X, truth = blobs(800, d=20, classes=10, spread=1.5)
    scores = fit("graph_tsvm", X, hide(truth, 1), C_scale=C_scale).scores
    assert (scores > 0).mean(axis=0).min() > 0.05
    assert (scores.argmax(axis=1) == truth).mean() > 0.95


def test_a_scikit_learn_classifier_runs_by_its_import_path():
    expected = SVC(C=3.0).fit(X[LABELED], Y[LABELED]).predict(X)
    np.testing.assert_array_equal(predict("sklearn.svm.SVC", X, Y, C=3.0), expected)


def test_copies_of_a_row_do_not_cut_the_paths_between_rows():
    line = np.arange(6.0)[:, None]
    D = path_distances(as_points(np.repeat(line, 5, axis=0)), 0, 2)
    np.testing.assert_allclose(D[0, ::5] / D[0, 5], np.arange(6))


def test_scikit_learns_trees_take_sparse_rows_with_64_bit_indices():
    X, truth = blobs(90)
    rows = sparse.csr_array(X)
    rows.indices, rows.indptr = rows.indices.astype(np.int64), rows.indptr.astype(np.int64)
    found = predict("sklearn.ensemble.ExtraTreesClassifier", rows, hide(truth, 10))
    assert np.mean(found == truth) > 0.9

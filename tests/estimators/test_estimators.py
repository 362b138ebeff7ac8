import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from helpers import blobs, dense, hide
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.neighbors import kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from lapweave import AutoClassifier, LabeledKFold, ManifoldClassifier, TransductiveClassifier
from lapweave._utils.errors import InputError
from lapweave.estimators.subgraph import square_subgraph

ESTIMATORS = [TransductiveClassifier(), ManifoldClassifier(), AutoClassifier()]
VARIED = [
    *ESTIMATORS,
    TransductiveClassifier("tcpa", k=5),
    TransductiveClassifier(learner="poisson"),
    ManifoldClassifier("hessian", loss="hinge"),
    ManifoldClassifier("plap", loss="logistic"),
]
X, TRUTH = blobs(spread=1.5)
Y, NAMES = hide(TRUTH, 4), np.array(["b", "c", "a"], object)
EXCEPTIONS = {"check_classifiers_classes": "it uses -1 as a class, which here means unlabeled"}


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=lambda estimator: EXCEPTIONS)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("estimator", VARIED, ids=str)
def test_row_order_label_names_scale_and_offset_change_no_prediction(estimator, seed):
    (X, truth), rng = blobs(spread=2, seed=seed), np.random.default_rng(seed)
    y, order, new = hide(truth, 4, seed), rng.permutation(len(X)), rng.normal(size=(20, 4))
    scale, offset = 10.0 ** rng.uniform(-6, 6), 100 * rng.normal()
    plain = clone(estimator).fit(X, y)
    varied = clone(estimator).fit(
        scale * (X[order] + offset), np.where(y >= 0, NAMES[y], None)[order]
    )
    np.testing.assert_array_equal(varied.transduction_, NAMES[plain.transduction_][order])
    np.testing.assert_array_equal(varied.predict(scale * (new + offset)), NAMES[plain.predict(new)])


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=str)
class TestEach:
    def test_frames_and_sparse_matrices_give_the_same_labels(self, estimator):
        expected = clone(estimator).fit(X, Y).transduction_
        frame, labels = (
            pd.DataFrame(X, columns=list("wxyz")),
            pd.Series(Y, dtype="Int64").mask(Y < 0),
        )
        np.testing.assert_array_equal(clone(estimator).fit(frame, labels).transduction_, expected)
        np.testing.assert_array_equal(
            clone(estimator).fit(sparse.csc_matrix(X), Y).transduction_, expected
        )

    def test_given_labels_are_returned_as_given_even_if_wrong(self, estimator):
        y = TRUTH.copy()
        y[0] = 1
        np.testing.assert_array_equal(clone(estimator).fit(X, y).transduction_, y)

    def test_it_works_in_a_pipeline_and_pickles(self, estimator):
        pipeline = make_pipeline(StandardScaler(), clone(estimator)).fit(X, Y)
        np.testing.assert_array_equal(
            pickle.loads(pickle.dumps(pipeline)).predict(X), pipeline.predict(X)
        )
        assert pipeline.score(X, TRUTH) > 0.7

    def test_changing_the_callers_array_later_changes_nothing(self, estimator):
        own = X.copy()
        fitted = clone(estimator).fit(own, Y)
        before, own[:] = fitted.predict(X), 0
        np.testing.assert_array_equal(fitted.predict(X), before)


def test_grid_search_scores_labeled_rows_only():
    for train, test in LabeledKFold(3).split(X, Y):
        assert (Y[test] >= 0).all() and np.sum(Y[train] < 0) == np.sum(Y < 0)
    search = GridSearchCV(TransductiveClassifier(), {"k": [3, 10]}, cv=LabeledKFold(3)).fit(X, Y)
    assert search.best_score_ > 0.7 and search.score(X, Y) == 1


def neighbor_graph(**options):
    W = kneighbors_graph(X, 6, **options)
    return W.maximum(W.T)


GRAPHS = {
    "sparse": neighbor_graph(),
    "weighted": neighbor_graph(mode="distance").tocoo(),
    "with loops": neighbor_graph(include_self=True).toarray(),
    "dense": rbf_kernel(X),
    "directed frame": pd.DataFrame(kneighbors_graph(X, 6).toarray()),
}


@pytest.mark.filterwarnings("ignore:the graph is directed")
@pytest.mark.parametrize("y", [Y, np.where(np.arange(90) < 15, TRUTH, -1)], ids=["spread", "first"])
@pytest.mark.parametrize("name", GRAPHS)
def test_cross_validation_fits_each_fold_on_its_own_part_of_a_graph(name, y):
    graph, cv, estimator = GRAPHS[name], LabeledKFold(3), TransductiveClassifier()
    found = cross_validate(estimator, X, y, cv=cv, params={"graph": graph}, return_estimator=True)
    for (train, test), fitted, score in zip(
        cv.split(X, y), found["estimator"], found["test_score"], strict=True
    ):
        W = np.asarray(dense(graph))[np.ix_(train, train)]
        literal = clone(estimator).fit(X[train], y[train], graph=W)
        np.testing.assert_allclose(fitted.scores_, literal.scores_, atol=1e-6)
        assert score == literal.score(X[test], y[test])


def test_grid_search_takes_a_graph_and_refits_on_all_of_it():
    grid, W = {"regularizer": ["lap", "nlap"]}, GRAPHS["sparse"]
    search = GridSearchCV(TransductiveClassifier(), grid, cv=LabeledKFold(3), error_score="raise")
    search.fit(X, Y, graph=W)
    whole = TransductiveClassifier(**search.best_params_).fit(X, Y, graph=W)
    np.testing.assert_array_equal(search.best_estimator_.scores_, whole.scores_)
    assert search.best_score_ > 0.7


@pytest.mark.parametrize("seed", range(20))
def test_a_cut_graph_is_restored_exactly_or_refused(seed):
    rng = np.random.default_rng(seed)
    W = np.triu(rng.random((12, 12)) < rng.choice([0.1, 0.5]), 1) * 1.0
    W, kept = W + W.T, np.sort(rng.permutation(12)[3:])
    cuts = [W[np.ix_(kept, columns)] for columns in combinations(range(12), 9)]
    fitting = {A.tobytes() for A in cuts if (A == A.T).all() and not A.trace()}
    if len(fitting) == 1:
        np.testing.assert_array_equal(square_subgraph(W[kept]).toarray(), W[np.ix_(kept, kept)])
    else:
        with pytest.raises(InputError, match="DataFrame"):
            square_subgraph(W[kept])

"""What must hold for every built-in method. A new one is found in the registry, and inherits it."""

from functools import cache

import numpy as np
import pytest
from helpers import blobs, fit, hide
from scipy import sparse
from threadpoolctl import threadpool_limits

from lapweave import InputError, build_matrix
from lapweave.core.constraints import Pairs, draw_pairs
from lapweave.core.fit import decide
from lapweave.core.method import Method
from lapweave.core.registry import find, names
from lapweave.estimators.functions import as_points
from lapweave.selection.cross_validation import validation_scores

PARTS = [part for part in map(find, names()) if part.is_built_in]
REGULARIZERS = [part.name for part in PARTS if part.kind == "regularizer"]
KERNEL_LEARNERS = [part.name for part in PARTS if part.matrix == "optional"]
NEEDED_OPTIONS = {"ensemble": {"members": {"t_scale": [0.5, 2]}}}
METHODS = {
    **{part.name: (part.name, NEEDED_OPTIONS.get(part.name, {})) for part in PARTS},
    **{f"{name}+kls": (f"{name}+kls", {}) for name in REGULARIZERS},
    **{f"lap+{name}": (f"lap+{name}", {}) for name in KERNEL_LEARNERS},
    "landmarks": ("lap+kls", {"landmarks": 25}),
    "mutual": ("tcpa", {"mutual": True}),
    "power": ("lap", {"power": 2}),
    "class_mass": ("nlap", {"class_mass": True}),
    "equal_sizes": ("poisson_mbo", {"class_sizes": "equal", "k": 3, "mutual": True}),
    "soft_sizes": ("smooth_logistic", {"class_sizes": "equal"}),
    "fill_unreached": ("lap", {"k": 2, "mutual": True, "fill_unreached": True}),
}
EVERY_METHOD = pytest.mark.parametrize("method", METHODS)


def takes_graph(name):
    regularizer = Method.named(name).regularizer
    return name == "auto" or (regularizer and regularizer.takes_graph)


# Whole numbers in a small range give many ties, and copies whose labels disagree.
X, TRUTH = blobs(150, d=3, spread=1.5)
X = np.round(X / 1.5)
Y = hide(TRUTH, 8)
Y[np.flatnonzero(Y == 2)[:4]] = -1
PAIRS = draw_pairs(TRUTH, 0.2, np.random.default_rng(0))
NO_PAIRS = Pairs(*np.empty((2, 0, 2), int))
WEIGHTS = sparse.triu(-build_matrix("lap", blobs(150, d=3, spread=1.5)[0], k=6), 1)
WEIGHTS = sparse.csr_array(WEIGHTS + WEIGHTS.T)


def scores(method, X=X, y=Y, pairs=PAIRS, graph=None):
    name, options = METHODS[method]
    return next(Method.named(name).fit(as_points(X, graph), y[None], options, [pairs])).scores


@cache
def expected(method):
    return scores(method)


def assert_same(found, expected, tolerance=1e-4):
    """Up to the iterative solvers' tolerances, and with the same winner wherever one leads."""
    size = np.abs(expected).max()
    np.testing.assert_allclose(found, expected, atol=tolerance * size)
    lead = np.diff(np.sort(expected, axis=1)[:, -2:])[:, 0] > tolerance * size
    np.testing.assert_array_equal(found.argmax(axis=1)[lead], expected.argmax(axis=1)[lead])


def permuted():
    """An order that sorts the rows by class, and the pairs in it."""
    order = np.argsort(TRUTH, kind="stable")[::-1]
    place = np.argsort(order)
    return order, Pairs(place[PAIRS.must_link], place[PAIRS.cannot_link])


@EVERY_METHOD
class TestEveryMethod:
    def test_permuting_the_rows_permutes_the_scores(self, method):
        order, pairs = permuted()
        assert_same(scores(method, X[order], Y[order], pairs), expected(method)[order])

    def test_without_copies_ties_do_not_follow_the_rows_order_either(self, method):
        rows = np.sort(np.unique(X, axis=0, return_index=True)[1])
        forward, backward = (scores(method, X[r], Y[r], NO_PAIRS) for r in (rows, rows[::-1]))
        assert_same(backward[::-1], forward)

    def test_permuting_the_rows_keeps_the_scores_that_tuning_sees(self, method):
        name, options = METHODS[method]
        if name in ("auto", "graph_tsvm"):
            pytest.skip("slow, and its folds are those of every other method")

        def by_row(order, pairs):
            y, points = Y[order], as_points(X[order])
            (found,) = validation_scores(Method.named(name), points, y, [options], pairs)
            return found[np.lexsort([y[y >= 0], *points.X[y >= 0].T])]

        # While tuning, the hinge loss is solved only roughly.
        assert_same(by_row(*permuted()), by_row(np.arange(len(X)), PAIRS), tolerance=3e-3)

    def test_unlabeled_copies_of_a_row_get_the_same_scores(self, method):
        _, first, index = np.unique(X[Y < 0], axis=0, return_index=True, return_inverse=True)
        assert len(first) < 0.7 * len(index)
        found = expected(method)[Y < 0]
        np.testing.assert_allclose(found, found[first][index], atol=1e-10)

    def test_renaming_the_classes_permutes_the_columns(self, method):
        renamed = np.array([1, 2, 0, -1])
        assert_same(scores(method, y=renamed[Y])[:, renamed[:3]], expected(method))

    def test_the_features_units_change_no_score(self, method):
        assert_same(scores(method, X / 255), expected(method))

    def test_shifting_the_features_changes_no_score(self, method):
        if method == "auto":
            pytest.skip("it looks at rows at unit length too, so the origin matters")
        assert_same(scores(method, X + np.array([0.1, -30, 7])), expected(method))

    @pytest.mark.parametrize("is_sorted", [True, False])
    def test_features_without_information_give_chance_accuracy(self, method, is_sorted, rng):
        noise, truth = rng.integers(0, 2, (300, 4)), np.arange(300) // 150
        truth = truth if is_sorted else rng.permutation(truth)
        y = hide(truth, 40)
        predicted = scores(method, noise, y, NO_PAIRS).argmax(axis=1)
        assert 0.4 < np.mean((predicted == truth)[y < 0]) < 0.6  # three deviations either way


@pytest.mark.parametrize("method", [key for key, (name, _) in METHODS.items() if takes_graph(name)])
class TestEveryMethodOnAGivenGraph:
    @pytest.fixture(autouse=True)
    def _features(self, method):
        learner = Method.named(METHODS[method][0]).learner
        self.X = X if learner.name in (*KERNEL_LEARNERS, "smooth_logistic") else None

    @pytest.mark.parametrize("factor", [1e-9, 1e9])
    def test_the_weights_units_change_no_score(self, method, factor):
        assert_same(
            scores(method, self.X, graph=factor * WEIGHTS), scores(method, self.X, graph=WEIGHTS)
        )

    def test_permuting_the_nodes_permutes_the_scores(self, method):
        order, pairs = permuted()
        features = None if self.X is None else self.X[order]
        found = scores(method, features, Y[order], pairs, WEIGHTS[order][:, order])
        assert_same(found, scores(method, self.X, graph=WEIGHTS)[order])


@pytest.mark.parametrize("method", ["harmonic", "poisson", "poisson_mbo", "spreading", "wnll"])
@pytest.mark.parametrize("size", [4, 200])
def test_each_component_takes_its_own_labels_or_is_unreached(method, size):
    """Two chains with a label each, one with none, and two lone nodes, of which one is labeled."""
    chain = sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(size, size))
    graph = sparse.block_diag([chain, chain, chain, np.zeros((2, 2))])
    y = np.full(3 * size + 2, -1)
    y[[0, size, -2]] = 0, 1, 1
    expected = np.repeat([0, 1, -1, 1, -1], [size, size, size, 1, 1])
    found = scores(method, None, y, graph=graph)
    np.testing.assert_array_equal(decide(found, np.arange(2)), expected)


@pytest.mark.parametrize("learner", ["poisson_mbo", "smooth_logistic", "wnll"])
@pytest.mark.parametrize("regularizer", ["nlap", "ll"])
def test_a_learner_that_needs_edge_weights_refuses_other_matrices(regularizer, learner):
    with pytest.raises(InputError, match=f"{learner} needs a graph Laplacian"):
        fit(f"{regularizer}+{learner}", X, Y)


@pytest.mark.parametrize("method", ["poisson_mbo", "smooth_logistic", "spreading", "wnll"])
@pytest.mark.parametrize("features", [[[0], [1]], [[1], [1], [1]], [[0], [0], [1], [2]]])
@pytest.mark.parametrize("labels", [[0, 0], [0, 1]])
def test_tiny_data_gets_a_score_for_each_label(method, features, labels):
    y = np.array(labels + [-1] * (len(features) - 2))
    assert fit(method, features, y).scores.any(axis=1).all()


@pytest.mark.parametrize("method", [part.name for part in PARTS])
def test_one_thread_or_two_give_the_same_scores(method, monkeypatch):
    name, options = METHODS[method]
    # The iterative solver takes threads only for many rows and several splits.
    n, splits = (1500, 12) if name in ("lap", "poisson", "poisson_mbo") else (80, 1)
    features, truth = blobs(n, spread=1.5)
    shown, found = np.array([hide(truth, 5, seed) for seed in range(splits)]), []
    for threads in (1, 2):
        monkeypatch.setenv("NUMBA_NUM_THREADS", str(threads))
        with threadpool_limits(threads):
            points = as_points(np.round(4 * features))
            fits = Method.named(name).fit(points, shown, options, [NO_PAIRS] * splits)
            found.append(np.vstack([fitted.scores for fitted in fits]))
    assert_same(*found)

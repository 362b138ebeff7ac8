import pickle
import tracemalloc

import numpy as np
import pytest
from scipy import optimize, sparse
from scipy.special import softmax
from sklearn.datasets import load_digits, load_wine, make_moons
from sklearn.linear_model import Ridge as RidgeRegression

from lapweave._utils import memory
from lapweave._utils.errors import MachineError
from lapweave.core.method import Method
from lapweave.core.points import Points
from lapweave.methods.learners._auto import constants, kernels, spectrum
from lapweave.methods.learners._auto.blend import Blend
from lapweave.methods.learners._auto.candidates import Task
from lapweave.methods.learners._auto.kernels import GaussianKernel, GraphKernel, LinearKernel
from lapweave.methods.learners._auto.model import fit_auto
from lapweave.methods.learners._auto.ridge import Ridge
from lapweave.methods.learners._auto.second_opinion import trees_log_odds
from lapweave.methods.learners._auto.sizes import size_ratios
from lapweave.methods.learners._auto.stacking import stack
from lapweave.methods.learners._auto.student import Student
from lapweave.numerics.smoothing import Smoothing
from lapweave.numerics.weights import fading_weights, laplacian


def hide(truth, per_class, seed=0):
    rng, y = np.random.default_rng(seed), np.full(len(truth), -1)
    for label, count in enumerate(np.broadcast_to(per_class, truth.max() + 1)):
        y[rng.choice(np.flatnonzero(truth == label), count, replace=False)] = label
    return y


def accuracy(fit, truth, y):
    return np.mean((fit.scores.argmax(axis=1) == truth)[y < 0])


def blobs(n=150, d=12, gap=1.0, seed=0):
    rng, truth = np.random.default_rng(seed), np.arange(n) % 3
    return gap * rng.normal(size=(3, d))[truth] + rng.normal(size=(n, d)), truth


def word_counts():
    rng, truth = np.random.default_rng(0), np.arange(150) % 3
    return rng.poisson(0.15 * rng.gamma(0.3, size=(3, 600))[truth]).astype(float), truth


def assert_probabilities(P):
    assert P.min() >= 0
    assert P.sum(axis=1) == pytest.approx(1)


@pytest.fixture(params=["linear", "gaussian", "graph by columns", "graph by solves"])
def kernel_and_matrix(request, monkeypatch):
    monkeypatch.setattr("lapweave.numerics.solvers.solve.TINY", 0)
    X = blobs(60)[0]
    if request.param == "linear":
        return LinearKernel(X), (X - X.mean(axis=0)) @ (X - X.mean(axis=0)).T
    if request.param == "gaussian":
        D = ((X[:, None] - X) ** 2).sum(axis=2)
        return GaussianKernel(X), np.exp(-0.5 * D / X.var(axis=0).sum())
    L, P = laplacian(fading_weights(Points(X).nearest(10), 4)), np.eye(60) - 1 / 60
    if request.param == "graph by solves":
        monkeypatch.setattr(kernels, "KEPT_VALUES", 0)
    A = L.toarray() / L.diagonal().mean() + constants.GRAPH_RIDGE * np.eye(60)
    return GraphKernel(L, X), P @ np.linalg.inv(A) @ P


ROWS = np.arange(0, 60, 4)
TARGETS = np.eye(3)[ROWS % 3] - 1 / 3
FOLDS = [np.array([0, 5, 7]), np.array([3])]


def refit(kernel, K, left_out, basis=ROWS):
    """All points' scores from a literal fit to the other labeled rows."""
    K = K / K.diagonal()[basis].mean() + Ridge(kernel).intercept_variance(Task(ROWS, ROWS % 3, []))
    K = K[:, basis] @ np.linalg.pinv(K[np.ix_(basis, basis)], 1e-10) @ K[basis]
    kept, T = np.delete(ROWS, left_out), np.delete(TARGETS, left_out, axis=0)
    return K[:, kept] @ np.linalg.solve(
        K[np.ix_(kept, kept)] + constants.TIGHT * np.eye(len(kept)), T
    )


@pytest.mark.parametrize("landmarks", [None, np.array([0, 2, 3, 7, 11, 12])])
def test_leave_one_out_scores_equal_literal_refits(kernel_and_matrix, landmarks):
    kernel, K = kernel_and_matrix
    basis = ROWS if landmarks is None else ROWS[landmarks]
    left_out, apply = Ridge(kernel).train(Task(ROWS, ROWS % 3, FOLDS, landmarks))
    literal = [refit(kernel, K, [i], basis)[row] for i, row in enumerate(ROWS)]
    assert left_out[-1] == pytest.approx(np.array(literal), abs=1e-3)
    scores = apply(1)[0][0].T
    assert scores == pytest.approx(refit(kernel, K, [], basis), abs=1e-3)


def test_scores_without_a_fold_equal_a_literal_refit(kernel_and_matrix):
    kernel, K = kernel_and_matrix
    literal = np.array([refit(kernel, K, fold).T for fold in [*FOLDS, []]])
    scores, _ = Ridge(kernel).train(Task(ROWS, ROWS % 3, FOLDS)).apply(3)
    assert scores == pytest.approx(literal, abs=1e-3)


def test_a_folds_labels_do_not_reach_the_scores_that_choose_its_weights(kernel_and_matrix):
    kernel, K = kernel_and_matrix
    held_out, _ = Ridge(kernel).train(Task(ROWS, ROWS % 3, FOLDS))
    for fold, scores in zip(FOLDS, held_out, strict=False):
        literal = [refit(kernel, K, [i] if i in fold else [i, *fold])[ROWS[i]] for i in range(15)]
        assert scores == pytest.approx(np.array(literal), abs=1e-3)


def test_the_stacked_weights_minimize_their_objective():
    rng, y = np.random.default_rng(0), np.arange(60) % 3
    noise = np.array([0.3, 0.35, 0.25, 2])[:, None, None] * rng.normal(size=(4, 60, 3))
    scores, prior = 0.3 * np.eye(3)[y] + noise, np.array([0.5, 0.5, 0, 0])

    def objective(w):
        P = softmax(constants.LOGITS_PER_SCORE * np.tensordot(w, scores, 1), axis=1)
        penalty = constants.SHRINKAGE / 2 * np.sum((w - prior) ** 2)
        return penalty + constants.SPECIALIST_PENALTY * w[2:].sum() - np.log(P[range(60), y]).sum()

    best = optimize.minimize(objective, prior, bounds=[(0, None)] * 4).x
    weights, _ = stack(list(scores[:, None]), Task.of(np.arange(60), y), prior)
    assert weights[-1] == pytest.approx(best / best.sum(), abs=0.03)


def test_predicted_sizes_count_only_beyond_the_noise_of_the_labels():
    few, many = np.ones(4), np.full(4, 50)
    assert size_ratios(np.array([90, 100, 110, 105]), few) == pytest.approx(1)
    ratios = size_ratios(np.array([999, 99, 99, 99]), many)
    assert ratios[0] / ratios[1] == pytest.approx(10, rel=0.02)


def test_equal_labels_for_very_unequal_clusters_do_not_split_the_large_one():
    rng, truth = np.random.default_rng(0), np.repeat([0, 1, 2], [500, 50, 50])
    X, y = 7 * np.eye(3, 12)[truth] + rng.normal(size=(600, 12)), hide(truth, 3)
    assert accuracy(fit_auto(Points(X), y), truth, y) > 0.99


def test_trees_find_one_column_among_noise():
    X = np.random.default_rng(0).uniform(size=(600, 6))
    truth = (np.abs(X[:, 0] - 0.5) < 0.25).astype(int)
    y = hide(truth, 60)
    fit = fit_auto(Points(X), y)
    assert accuracy(fit, truth, y) > 0.9
    assert fit.notes["chosen"].startswith("decision trees")


def test_edges_that_join_different_classes_are_overruled():
    X, truth = blobs(300, gap=1.5)
    joined = np.random.default_rng(0).random((300, 300)) < 0.02 * (truth[:, None] != truth)
    y = hide(truth, 10)
    fit = fit_auto(Points(X, sparse.csr_array(joined | joined.T, dtype=float)), y)
    assert accuracy(fit, truth, y) > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_the_function_for_new_rows_gives_the_fitted_rows_nearly_their_scores(seed):
    X, truth = blobs(300, gap=0.6, seed=seed)
    y = hide(truth, 8)
    fit = fit_auto(Points(X), y)
    assert np.abs(fit.extend(X) - fit.scores).mean() < 0.01


@pytest.mark.parametrize("per_class", [1, 3, 12])
@pytest.mark.parametrize("d", [2, 12, 200])
def test_row_order_class_names_scale_and_offset_change_nothing(d, per_class):
    X, truth = blobs(d=d, gap=3 / np.sqrt(d))
    y, order = hide(truth, per_class), np.random.default_rng(1).permutation(len(X))
    names = np.array([2, 0, 1, -1])
    plain = fit_auto(Points(X), y)
    changed = fit_auto(Points(255 * X[order] - 1e4), names[y[order]])
    assert changed.scores[:, names[:3]] == pytest.approx(plain.scores[order], abs=1e-3)
    assert changed.weights == pytest.approx(plain.weights, abs=1e-3)


def test_tied_distances_do_not_make_row_order_matter():
    X, truth = (part[:400] for part in load_digits(return_X_y=True))
    y, order = hide(truth, 3), np.random.default_rng(0).permutation(400)
    shuffled = fit_auto(Points(X[order]), y[order])
    assert shuffled.scores == pytest.approx(fit_auto(Points(X), y).scores[order], abs=1e-3)


def test_a_split_is_unaffected_by_the_splits_before_it():
    X, truth = blobs()
    points, y = Points(X), hide(truth, 4)
    fit_auto(points, hide(truth, 9, seed=1))
    assert np.array_equal(fit_auto(points, y).scores, fit_auto(Points(X), y).scores)


def test_sparse_and_dense_features_agree():
    X, truth = word_counts()
    y = hide(truth[:120], 5)
    from_dense, from_sparse = (
        fit_auto(Points(f(X[:120])), y) for f in (np.array, sparse.csr_array)
    )
    assert from_sparse.scores == pytest.approx(from_dense.scores, abs=1e-3)
    expected = from_dense.extend(X[120:])
    for fit in from_dense, from_sparse:
        for new in X[120:], sparse.csr_array(X[120:]):
            assert fit.extend(new) == pytest.approx(expected, abs=1e-3)


AWKWARD = {
    "two points": ([[0], [1]], [0, 1]),
    "three points": ([[0, 0], [1, 1], [0.1, 0]], [0, 1, -1]),
    "one point": ([[4, 2]], [0]),
    "one class": ([[0], [1], [2]], [0, -1, 0]),
    "equal rows": ([[0.1, 7]] * 8, [0, 0, 1, 1, -1, -1, -1, -1]),
    "equal wide rows": ([[0.1] * 20] * 5, [0, 0, 1, 1, -1]),
    "a constant column": ([[0, 5], [1, 5], [8, 5], [9, 5]], [0, -1, 1, -1]),
    "many copies": ([[0]] * 30 + [[1]] * 30, [0] * 2 + [-1] * 56 + [1] * 2),
    "equal distances": (np.eye(30), [0, 0, 1, 1] + [-1] * 26),
    "all labeled": (blobs(30)[0], np.arange(30) % 3),
    "a lone label": (blobs(30)[0], [0, 1, 2, 0, 1] + [-1] * 25),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_data_gets_probabilities(case):
    X, y = np.array(AWKWARD[case][0], float), np.array(AWKWARD[case][1])
    fit = fit_auto(Points(X), y)
    assert fit.scores.shape == (len(y), y.max() + 1)
    assert len(fit.held_out) == np.sum(y >= 0)
    for P in fit.scores, fit.held_out, fit.extend(X + 0.5):
        assert_probabilities(P)


def test_each_half_of_a_chain_takes_its_ends_class():
    fit = fit_auto(Points(np.arange(100.0)[:, None]), np.array([0] + [-1] * 98 + [1]))
    assert fit.scores.argmax(axis=1).tolist() == [0] * 50 + [1] * 50


def test_one_label_per_class_follows_the_manifold_and_claims_no_accuracy():
    X, truth = make_moons(300, noise=0.05, random_state=0)
    y = hide(truth, 1)
    fit = fit_auto(Points(X), y)
    assert accuracy(fit, truth, y) > 0.98
    assert np.isnan(fit.estimated_accuracy)


def test_classes_with_few_labels_are_not_swamped():
    X, truth = blobs(300, gap=1.5)
    y = hide(truth, [40, 4, 1])
    assert accuracy(fit_auto(Points(X), y), truth, y) > 0.95


def test_columns_in_mixed_units_are_evened_out():
    X, truth = load_wine(return_X_y=True)
    y = hide(truth, 3)
    assert accuracy(fit_auto(Points(X), y), truth, y) > 0.88


def test_a_faint_signal_under_strong_nuisance_is_found():
    rng, (X, truth) = np.random.default_rng(1), blobs(300, d=40, gap=0.8)
    X += 10 * rng.normal(size=(300, 8)) @ rng.normal(size=(8, 40)) / np.sqrt(8)
    y = hide(truth, 20)
    fit = fit_auto(Points(X), y)
    assert accuracy(fit, truth, y) > 0.9
    whitening = [name for name in fit.weights if name.endswith(("(whitened)", "(decorrelated)"))]
    assert sum(fit.weights[name] for name in whitening) > 0.8
    assert sum(fit.weights.values()) == pytest.approx(1)


@pytest.mark.parametrize("with_features", [False, True])
def test_a_given_graph_is_used(with_features):
    rng, truth = np.random.default_rng(0), np.arange(200) % 2
    W = np.triu(rng.random((200, 200)) < np.where(truth[:, None] == truth, 0.15, 0.005), 1)
    noise, y = rng.normal(size=(200, 10)) if with_features else None, hide(truth, 5)
    fit = fit_auto(Points(noise, sparse.csr_array(W + W.T, dtype=float)), y)
    assert accuracy(fit, truth, y) > 0.95
    assert (fit.extend is not None) == with_features


def test_random_labels_are_not_thought_learnable():
    rng, points = np.random.default_rng(0), Points(blobs(200, d=30, gap=0)[0])
    labelings = [hide(rng.permutation(200) % 2, 15, seed) for seed in range(12)]
    assert np.mean([fit_auto(points, y).estimated_accuracy for y in labelings]) < 0.56


def test_confidence_and_the_estimate_match_the_accuracy():
    results = []
    for seed in range(12):
        X, truth = blobs(400, gap=0.5, seed=seed)
        y = hide(truth, 30, seed)
        fit = fit_auto(Points(X), y)
        confidence = fit.scores[y < 0].max(axis=1).mean()
        results.append([accuracy(fit, truth, y), fit.estimated_accuracy, confidence])
    true, estimated, confidence = np.mean(results, axis=0)
    assert estimated == pytest.approx(true, abs=0.04)
    assert confidence == pytest.approx(true, abs=0.04)


def test_a_wrong_label_is_the_least_likely_when_held_out():
    X, truth = blobs(gap=1.5)
    y = hide(truth, 10)
    rows = np.flatnonzero(y >= 0)
    y[rows[7]] = (y[rows[7]] + 1) % 3
    assert fit_auto(Points(X), y).held_out[np.arange(30), y[rows]].argmin() == 7


def test_new_rows_are_predicted_one_by_one_from_a_pickle_without_graphs():
    X, truth = blobs(240, gap=1.5)
    stored = pickle.dumps(fit_auto(Points(X[:180]), hide(truth[:180], 5)).extend)
    assert b"lapweave.core.graph" not in stored
    assert b"Kernel" not in stored
    extend, new = pickle.loads(stored), X[180:]
    assert np.mean(extend(new).argmax(axis=1) == truth[180:]) > 0.95
    assert np.vstack([extend(row[None]) for row in new]) == pytest.approx(extend(new))


def test_approximations_are_noted_and_exact_turns_them_off(monkeypatch):
    monkeypatch.setattr(constants, "LEAN_FROM", 100)
    monkeypatch.setattr(constants, "LEAN_LANDMARKS", 40)
    monkeypatch.setattr(spectrum, "EXACT_VALUES", 0)
    monkeypatch.setattr(spectrum, "COMPONENTS", 30)
    X, truth = word_counts()
    points, y = Points(sparse.csr_array(X)), hide(truth, 20)
    quick, exact = (
        next(Method.named("auto").fit(points, y[None], {"exact": exact})) for exact in (False, True)
    )
    assert set(exact.notes) == {"estimated_accuracy", "accuracy_low", "accuracy_high", "chosen"}
    assert {"lean_portfolio", "landmarks", "approximate_components"} < set(quick.notes)
    assert accuracy(quick, truth, y) > accuracy(exact, truth, y) - 0.03


def test_an_exact_fit_that_cannot_fit_in_memory_is_refused_at_once():
    X = np.arange(1e6)[:, None]
    with pytest.raises(MachineError, match="leave `exact` off"):
        fit_auto(Points(X), np.arange(len(X)) % 2, exact=True)


def coin_flips(n, d, seed=0):
    return np.random.default_rng(seed).integers(0, 2, (n, d)).astype(float)


def test_noise_sorted_by_class_is_neither_learned_nor_thought_learnable():
    truth, results = np.arange(300) // 150, []
    for seed in range(6):
        y = hide(truth, 25, seed)
        fit = fit_auto(Points(coin_flips(300, 3, seed)), y)
        results.append([accuracy(fit, truth, y), fit.estimated_accuracy])
    assert np.mean(results, axis=0) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(("d", "per_class", "lean"), [(3, 20, False), (9, 8, False), (9, 60, True)])
def test_copies_get_the_same_probabilities_in_any_order(d, per_class, lean, monkeypatch):
    monkeypatch.setattr(constants, "LEAN_LANDMARKS", 30)
    X, order = coin_flips(200, d), np.random.default_rng(1).permutation(200)
    y = hide(np.arange(200) // 100, per_class)
    fit, shuffled = (fit_auto(Points(X[o]), y[o], lean=lean) for o in (np.arange(200), order))
    assert len(np.unique(np.c_[X, fit.scores], axis=0)) == len(np.unique(X, axis=0))
    assert np.array_equal(shuffled.scores, fit.scores[order])
    assert shuffled.estimated_accuracy == fit.estimated_accuracy


def test_many_labeled_copies_need_only_a_kernel_on_the_distinct_rows():
    X = coin_flips(6000, 3)
    fit = fit_auto(Points(X), np.where(np.arange(6000) < 3000, X[:, 0].astype(int), -1))
    assert fit.notes["landmarks"] == 8
    assert np.array_equal(fit.scores.argmax(axis=1), X[:, 0])


def test_a_row_named_twice_counts_twice_in_a_kernels_expansion(kernel_and_matrix):
    kernel, K = kernel_and_matrix
    rows = np.sort(ROWS % 20)
    assert kernel.expand(rows, TARGETS) == pytest.approx(K[:, rows] @ TARGETS, abs=1e-2)


def test_a_classs_only_label_does_not_lower_the_estimate():
    X = (100 * (np.arange(60) % 6) + np.arange(60) / 60)[:, None]
    y = hide(np.arange(60) % 6, [2, 2, 1, 1, 1, 1])
    fit = fit_auto(Points(X), y)
    assert fit.notes["accuracy_high"] == 1
    assert fit.estimated_accuracy >= fit.scores[y < 0].max(axis=1).mean()


def test_equal_rows_get_the_labels_shares():
    fit = fit_auto(Points(np.full((9, 2), 0.1)), np.array([0, 0, 0, 1] + [-1] * 5))
    for P in fit.scores, fit.held_out, fit.extend(np.zeros((1, 2))):
        assert np.allclose(P, [0.75, 0.25])
    assert fit.estimated_accuracy == 0.75


def test_very_sparse_rows_of_low_rank_have_a_lean_default():
    X, truth = np.zeros((60, 200)), np.arange(60) % 3
    X[np.arange(60), truth] = 5 + np.arange(60) / 60
    y = hide(truth, 1)
    assert accuracy(fit_auto(Points(X), y, lean=True), truth, y) == 1


@pytest.mark.parametrize("offset", [1e9, -1e9])
def test_an_offset_column_changes_nothing_in_sparse_rows(offset):
    X, truth = word_counts()
    X, y = X[:60, :100], hide(truth[:60], 3)
    shifted = sparse.csr_array(X + offset * (np.arange(100) == 0))
    assert fit_auto(Points(shifted), y).scores == pytest.approx(
        fit_auto(Points(X), y).scores, abs=1e-3
    )


def test_weighing_needs_less_memory_than_the_scores_it_weighs():
    scores, y = np.random.default_rng(0).random((16, 600, 300), np.float32), np.arange(600) % 300
    task = Task.of(np.arange(600), y)
    tracemalloc.start()
    stack(list(scores[:, None]), task, 1.0 * (np.arange(16) < 2))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < scores.nbytes


def test_more_classes_than_memory_can_hold_are_refused(monkeypatch):
    monkeypatch.setattr(memory, "memory_limit", lambda: 10**7)
    with pytest.raises(MachineError, match="300 classes"):
        fit_auto(Points(np.arange(300.0)[:, None]), np.arange(300))


def test_class_groups_do_not_tell_copies_apart():
    X, truth = coin_flips(100, 3), np.arange(100) % 2
    y = hide(truth, 10)
    grouped = fit_auto(Points(X, class_groups=truth), y)
    assert np.array_equal(grouped.scores, fit_auto(Points(X), y).scores)


@pytest.mark.parametrize("unit", [1, 1e-9, 1e9])
def test_isolated_nodes_are_unreached_and_their_labels_harm_no_others(unit):
    rng, truth = np.random.default_rng(0), np.arange(200) % 2
    W = np.triu(rng.random((200, 200)) < np.where(truth[:, None] == truth, 0.15, 0.005), 1)
    W[:, 190:] = False
    y = np.where((np.arange(200) < 4) | (np.arange(200) >= 198), truth, -1)
    fit = fit_auto(Points(None, sparse.csr_array(unit * (W + W.T), dtype=float)), y)
    assert np.flatnonzero(~fit.scores.any(axis=1)).tolist() == list(range(190, 198))
    assert np.array_equal(fit.scores[:190].argmax(axis=1), truth[:190])
    assert np.mean(fit.held_out[:4].argmax(axis=1) == truth[:4]) > 0.5


@pytest.mark.parametrize("counts", [[100, 1, 1], [20, 20, 1]])
def test_one_well_labeled_class_does_not_swallow_the_others(counts):
    X, truth = blobs(450, gap=1.3)
    y = hide(truth, counts)
    fit = fit_auto(Points(X), y)
    assert accuracy(fit, truth, y) > 0.95


def test_the_labels_of_one_class_alone_do_not_make_a_model_sure():
    X, truth = blobs(450, gap=0.4)
    fit = fit_auto(Points(X), hide(truth, [100, 1, 1]))
    assert fit.scores.max(axis=1).mean() < 0.9


def test_a_given_graph_with_few_columns_needs_only_one_label_per_class():
    X, truth = blobs(120, d=4, gap=4)
    W = sparse.csr_array((truth[:, None] == truth) - np.eye(120))
    y = hide(truth, 1)
    assert accuracy(fit_auto(Points(X, W), y), truth, y) == 1


def test_a_student_is_a_ridge_regression_whose_scores_are_clamped_and_smoothed():
    X, truth = blobs(40, d=5)
    X -= X.mean(axis=0)
    smooth = Smoothing.of(fading_weights(Points(X).nearest(5), 4), 0.5)
    task = Task.of(np.arange(9), truth[:9])
    Q = softmax(np.random.default_rng(0).normal(size=(len(task.is_shown), 3, 40)), axis=1)
    scores = Student.on(X, smooth).scores(Q.astype(np.float32), task)
    ridge = RidgeRegression(constants.STUDENT_RIDGE * np.sum(X**2) / 5)
    for own, targets, is_shown in zip(scores, Q, task.is_shown, strict=True):
        F = ridge.fit(X, targets.T).predict(X)
        F[task.rows[is_shown]] = np.eye(3)[task.labels[is_shown]]
        assert pytest.approx(smooth(F), abs=1e-5) == own.T


@pytest.mark.parametrize(("cuts", "share"), [(1, 1), (2, 1), (4, 1 / 4), (8, 1 / 16)])
def test_the_trees_vote_fades_as_they_cut_more_edges_than_the_answer(cuts, share):
    chain = sparse.eye_array(72, k=1, format="coo")

    def in_pieces(count):
        return Blend(np.eye(2)[np.arange(72) * count // 72 % 2].T[None], {}, {})

    log_odds = trees_log_odds(in_pieces(cuts + 1), in_pieces(2), chain)
    assert log_odds == pytest.approx(share * constants.TREES_LOG_ODDS, rel=0.02)


def test_the_trees_second_opinion_reaches_the_weights_and_new_rows():
    X, truth = blobs(200, d=4, gap=0.7)
    fit = fit_auto(Points(X), hide(truth, 10))
    assert fit.weights["trees"] > 0.1
    assert sum(fit.weights.values()) == pytest.approx(1)
    assert np.mean(fit.extend(X).argmax(axis=1) == fit.scores.argmax(axis=1)) > 0.97

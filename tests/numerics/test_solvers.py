"""Each solver against a plain sparse solve. Every test asserts which solver ran."""

import numpy as np
import pytest
from helpers import blobs, dense, hide
from scipy import sparse
from scipy.sparse.linalg import splu
from sklearn.datasets import load_digits, make_moons

from lapweave import build_matrix
from lapweave._utils.errors import InputError
from lapweave.numerics.solvers import aggregation, direct, iterative, packing, solve
from lapweave.numerics.solvers.system import NotConverged, Sources, System
from lapweave.numerics.weights import laplacian

DIGITS, DIGIT = (part[:900] for part in load_digits(return_X_y=True))


def solved(L, Y, weight=1e4):
    labels = np.ascontiguousarray(np.atleast_2d(Y).T, np.int32)
    sources = Sources(labels, weight * np.eye(labels.max() + 1), float(weight))
    return solve.solve(System(L, 1e-6), sources)


def plain_solve(A, B):
    return splu(sparse.csc_array(A), "MMD_AT_PLUS_A", diag_pivot_thresh=0).solve(B)


def assert_agree(F, exact, accuracy):
    """The same unreached rows, the same labels but for ties, and each row's scores close."""
    size = np.abs(exact).max(axis=-1)
    np.testing.assert_array_equal(F.any(axis=-1), size > 0)
    chosen = np.take_along_axis(exact, F.argmax(axis=-1)[..., None], -1)[..., 0]
    assert (exact.max(axis=-1) - chosen <= 1e-9 * size).all()
    assert (np.abs(F - exact).max(axis=-1)[size > 0] / size[size > 0]).max() <= accuracy


def checked(L, Y, weight=1e4, accuracy=2e-2):
    solution = solved(L, Y, weight)
    for split, y in enumerate(np.atleast_2d(Y)):
        u = np.where(y >= 0, weight, 1e-6)
        B = u[:, None] * (y[:, None] == np.arange(np.max(Y) + 1))
        exact = plain_solve(L + sparse.diags_array(u), B)
        assert_agree(solution.scores[:, split], exact, accuracy)
    return solution


def splits(y, per_class, count=4):
    return np.array([hide(y, per_class, seed) for seed in range(count)])


def cloud(n, seed=0):
    """The edge weights of a connected neighbor graph."""
    L = build_matrix("lap", np.random.default_rng(seed).normal(size=(n, 5)), k=8)
    return sparse.diags_array(L.diagonal()) - L


def joined(pieces, edges=()):
    W = sparse.block_diag(pieces, format="lil")
    for i, j, weight in edges:
        W[i, j] = W[j, i] = weight
    return laplacian(sparse.csr_array(W))


def path(n):
    return sparse.diags_array([np.ones(n - 1)] * 2, offsets=[-1, 1])


@pytest.fixture
def patient(monkeypatch):
    """Make direct solves look slow, so that the iteration is not cut short."""
    monkeypatch.setattr(direct, "inverse_seconds", lambda *_: np.inf)
    monkeypatch.setattr(direct, "factorization_seconds", lambda *_: 1e3)


@pytest.mark.parametrize("labeled", [1, 20])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        *[(name, {"t": t}) for name in ("lap", "nlap") for t in (300.0, None)],
        *[(name, {"mu": mu}) for name in ("ll", "tcpa") for mu in (1e3, None)],
        ("lap", {"k": 2}),
        ("nlap", {"power": 2}),
    ],
)
def test_the_iteration_alone_solves_ordinary_matrices(name, options, labeled, patient):
    solution = checked(build_matrix(name, DIGITS, **{"k": 6} | options), splits(DIGIT, labeled))
    assert (solution.solver, solution.faint) == ("iteration", 0)
    assert bool(solution.aggregates) == (labeled == 1)


def test_an_ordinary_graph_is_iterated_on_and_accurate_without_refinement():
    solution = checked(build_matrix("lap", DIGITS), splits(DIGIT, 20), accuracy=1e-4)
    assert (solution.solver, solution.refinements, solution.faint) == ("iteration", 0, 0)


@pytest.mark.parametrize(("classes", "count"), [(1, 1), (2, 40), (31, 2), (33, 3), (70, 1)])
def test_splits_and_classes_may_straddle_the_blocks_of_lanes(classes, count, patient):
    X, y = blobs(420, classes=classes, spread=2)
    assert checked(build_matrix("lap", X), splits(y, 2, count)).solver == "iteration"


@pytest.mark.parametrize("weight", [1e-4, 1e-2, 1, 1e8, 1e12])
def test_the_iteration_takes_any_label_weight(weight, patient):
    assert checked(build_matrix("lap", DIGITS), splits(DIGIT, 5), weight).solver == "iteration"


@pytest.mark.parametrize("seed", range(4))
def test_light_labels_on_a_heavy_graph_get_the_right_classes(seed, patient):
    X, y = blobs(400, spread=2, seed=seed)
    assert checked(build_matrix("lap", X), splits(y, 3), weight=1e-4).solver == "iteration"


def test_two_threads_give_the_scores_of_one(monkeypatch, patient):
    L, Y, found = build_matrix("lap", DIGITS), splits(DIGIT, 2, 20), []
    for threads in (1, 2):
        monkeypatch.setattr(iterative, "thread_count", lambda threads=threads: threads)
        monkeypatch.setattr("lapweave._utils.threads.thread_count", iterative.thread_count)
        found.append(solved(L, Y))
    assert found[1].solver == "iteration"
    np.testing.assert_array_equal(found[0].scores, found[1].scores)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("lead", [1e-6, -1e-6, 1e-8, -1e-8])
def test_refinement_settles_a_near_tie(lead, classes, patient):
    """Copies of one labeled cloud pull at a last cloud, the first a little more or less."""
    edges = [(200 * c + 50, 200 * classes, 1 + lead * (c == 0)) for c in range(classes)]
    y = np.full(200 * classes + 200, -1)
    y[200 * np.arange(classes)] = np.arange(classes)
    solution = checked(joined([cloud(200)] * (classes + 1), edges), y)
    assert solution.solver == "iteration"
    assert solution.refinements > 0


def test_an_exact_tie_ends_with_the_last_round(patient):
    y = np.full(401, -1)
    y[[0, 200]] = 0, 1
    L = joined([cloud(200), cloud(200), [[0.0]]], [(50, 400, 1), (250, 400, 1)])
    solution = checked(L, y)
    assert (solution.solver, solution.refinements) == ("iteration", iterative.ROUNDS)


@pytest.mark.parametrize("bridge", 10.0 ** -np.arange(1, 12))
def test_a_weakly_joined_cluster_gets_its_scores(bridge, patient):
    y = np.full(600, -1)
    y[:20], y[200:220] = 0, 1
    solution = checked(joined([cloud(200)] * 3, [(0, 400, bridge), (200, 401, 1.05 * bridge)]), y)
    assert solution.solver == "iteration"


def test_scores_spoiled_by_single_precision_are_refined_though_no_call_is_close(patient):
    y = np.full(600, -1)
    y[:60], y[60:70] = 0, 1
    solution = checked(30 * joined([cloud(600)]), y, weight=1e-4, accuracy=3e-3)
    assert solution.solver == "iteration"
    assert solution.refinements > 0


@pytest.fixture(scope="module")
def moons():
    X, y = make_moons(10_500, noise=0.15, random_state=0)
    rng = np.random.default_rng(0)
    X[:20], X[20:40] = 3 * rng.normal(size=(20, 2)), 50 + rng.normal(size=(20, 2)) / 50
    return X, np.hstack([np.full((2, 40), -1), splits(y[40:], 30, 2)])


@pytest.mark.parametrize("name", ["lap", "nlap"])
def test_a_large_graph_with_outliers_and_an_island_uses_the_coarse_level(name, moons, patient):
    solution = checked(build_matrix(name, moons[0]), moons[1])
    assert solution.solver == "iteration"
    assert solution.aggregates > 100
    assert solution.faint <= 40


def test_the_coarse_level_saves_iterations(moons, monkeypatch):
    labels = np.ascontiguousarray(moons[1].T, np.int32)
    problem = Sources(labels, 1e4 * np.eye(2), 1e4), 60
    L = build_matrix("lap", moons[0])
    assert iterative.iterate(System(L, 1e-6), *problem).aggregates > 100
    monkeypatch.setattr(packing, "LARGE", np.inf)
    monkeypatch.setattr(packing, "FEW_LABELED", 0)
    with pytest.raises(NotConverged, match="in 60 iterations"):
        iterative.iterate(System(L, 1e-6), *problem)


def test_many_weakly_tied_groups_cost_few_iterations():
    """Each group is an eigenvector with a tiny eigenvalue, and these span four decades."""
    rng = np.random.default_rng(0)
    ties = [(rng.integers(2000), 2000 + 6 * i, 10 ** rng.uniform(-5, -1)) for i in range(400)]
    L = joined([cloud(2000), *[1 - np.eye(6)] * 400], ties)
    labels = np.r_[np.arange(20) % 2, np.full(4380, -1)].astype(np.int32)[:, None]
    solution = iterative.iterate(System(L, 1e-6), Sources(labels, 1e4 * np.eye(2), 1e4), 30)
    u = np.where(labels[:, 0] >= 0, 1e4, 1e-6)
    exact = plain_solve(L + sparse.diags_array(u), 1e4 * (labels == np.arange(2)))
    assert_agree(solution.scores[:, 0], exact, accuracy=1e-3)


@pytest.mark.parametrize("name", ["lap", "nlap", "tcpa"])
def test_each_coarse_level_holds_its_galerkin_matrix(name):
    L = build_matrix(name, DIGITS)
    hierarchy = aggregation.coarsen(L)
    assert sorted(hierarchy.order) == list(range(len(DIGITS)))
    Z = np.diag(hierarchy.smooth)[:, hierarchy.order]
    for parent, diagonal in zip(hierarchy.parents, hierarchy.diagonals, strict=True):
        assert 2 * len(diagonal) <= len(parent) + 1
        Z = Z @ np.eye(len(diagonal))[parent]
        np.testing.assert_allclose(diagonal, np.diag(Z.T @ (L @ Z)), atol=1e-9)
    np.testing.assert_allclose(hierarchy.top, Z.T @ (L @ Z), atol=1e-9)


@pytest.mark.parametrize("weight", [1e2, 1e4, 1e9])
def test_dropping_labeled_rows_keeps_their_scores_accurate(weight):
    X, y = blobs(800, classes=40, spread=2)
    solution = checked(build_matrix("lap", X), splits(y, 16, 3), weight, accuracy=1e-4)
    assert (solution.solver, solution.aggregates) == ("iteration", 0)


def test_a_labeled_island_leaves_other_islands_of_a_large_graph_unreached(patient):
    y = np.full(10_120, -1)
    y[:200], y[10_000] = np.arange(200) % 2, 1
    solution = solved(joined([cloud(10_000), *[cloud(12)] * 10]), y)
    assert solution.aggregates > 100
    assert not solution.scores[10_012:].any()


@pytest.mark.parametrize("form", [dense, sparse.csr_array])
def test_a_small_matrix_is_inverted(form):
    X, y = blobs(200, spread=2)
    solution = checked(form(build_matrix("tcpa", X)), splits(y, 3), accuracy=1e-6)
    assert (solution.solver, solution.faint) == ("inverse", 0)


@pytest.mark.parametrize(("form", "solver"), [(dense, "inverse"), (sparse.csr_array, "iteration")])
def test_a_few_faint_rows_are_handed_over(form, solver):
    y = np.r_[np.arange(100) % 2, np.full(503, -1)]
    edges = [(0, 600, 1e-60), (1, 600, 2e-60), (600, 601, 1e-60)]
    solution = checked(form(joined([cloud(600), np.zeros((3, 3))], edges)), y)
    assert (solution.solver, solution.faint) == (solver, 2)


@pytest.mark.parametrize("t", [1.0, 10.0])
def test_a_narrow_kernel_is_handed_over_whole(t):
    solution = checked(build_matrix("lap", DIGITS, k=6, t=t), splits(DIGIT, 20), accuracy=1e-9)
    assert solution.solver == "iteration"
    assert solution.faint > 0.99 * 4 * 900  # all that a label reaches


def test_a_slow_iteration_gives_way_to_a_factorization():
    y = np.r_[0, np.full(2998, -1), 1]
    assert checked(joined([path(3000)]), y, accuracy=1e-9).solver == "factorization"


@pytest.mark.parametrize(
    ("name", "options", "solver"),
    [
        ("ll", {"mu": 1e-3}, "factorization"),
        ("tcpa", {"mu": 1e-3}, "iteration"),
        ("hessian", {"k": 10}, "iteration"),
        ("nlap", {"power": 3}, "inverse"),
    ],
)
def test_an_ill_conditioned_matrix_gets_the_plain_solves_scores(name, options, solver):
    solution = checked(build_matrix(name, DIGITS, **{"k": 6} | options), splits(DIGIT, 1))
    assert solution.solver == solver


def test_a_slow_iteration_on_many_splits_gives_way_to_the_inverse():
    L = build_matrix("nlap", DIGITS[:400], power=4)
    assert checked(L, splits(DIGIT[:400], 1, 20)).solver == "inverse"


def test_refinement_that_does_not_converge_gives_way(monkeypatch, patient):
    monkeypatch.setattr(iterative, "ACCURACY", 0)
    assert checked(build_matrix("lap", DIGITS), splits(DIGIT, 5)).solver == "factorization"


def test_a_negative_diagonal_does_not_pass_for_convergence(patient):
    assert checked(-build_matrix("lap", DIGITS), splits(DIGIT, 5)).solver == "factorization"


@pytest.mark.parametrize(
    ("scale", "form", "solver"),
    [
        *[(scale, dense, "inverse") for scale in (1e-200, 1e-8, 1e5)],
        (1e12, dense, "factorization"),
        *[(scale, sparse.csr_array, "iteration") for scale in (1e-200, 1e-30, 1e-8, 1e7, 1e12)],
    ],
)
def test_a_matrix_of_any_scale_gets_the_plain_solves_scores(scale, form, solver):
    X, y = blobs(400, spread=2)
    L = form(scale * build_matrix("lap", X))
    assert checked(L, splits(y, 3, 2), weight=1e8).solver == solver


def test_a_label_weight_lost_in_rounding_is_named():
    with pytest.raises(InputError, match=r"label_weight.*lost in rounding"):
        solved(1e30 * build_matrix("lap", DIGITS), hide(DIGIT, 2))


def test_a_singular_matrix_is_named():
    with pytest.raises(InputError, match="singular"):
        direct.factorize_and_solve(joined([path(3)]), np.zeros(3), np.ones((3, 1)))


def checked_unweighted(L, damping, rows):
    A, lookup = L + damping * sparse.diags_array(L.diagonal()), np.full((L.shape[0], 1), -1)
    lookup[rows, 0] = np.arange(len(rows))
    B = Sources(lookup.astype(np.int32), np.eye(len(rows)) - 1 / len(rows))
    solution = solve.solve(System(sparse.csr_array(A), 0.0), B)
    exact = plain_solve(A, B.of(slice(None), 0))
    np.testing.assert_allclose(solution.scores[:, 0], exact, atol=2e-5 * np.abs(exact).max())
    assert_agree(solution.scores[:, 0], exact, accuracy=1)
    return solution


def test_sources_without_a_label_weight_are_iterated_on():
    solution = checked_unweighted(build_matrix("lap", DIGITS), 1e-3, np.arange(10))
    assert (solution.solver, solution.faint) == ("iteration", 0)


def test_scores_that_fade_far_from_their_sources_are_handed_over():
    solution = checked_unweighted(joined([path(1000)]), 1e-2, [0, 30])
    assert (solution.solver, solution.faint) == ("iteration", 1000)


def test_sources_without_a_label_weight_fall_back_on_a_factorization(monkeypatch):
    monkeypatch.setattr(solve, "ITERATIONS", 3)
    solution = checked_unweighted(build_matrix("lap", DIGITS), 1e-3, np.arange(10))
    assert solution.solver == "factorization"

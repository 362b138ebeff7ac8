from itertools import pairwise

import numpy as np
import pytest
from helpers import blobs, dense, fit, hide, predict
from scipy.optimize import minimize
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from lapweave import build_matrix
from lapweave._utils.errors import InputError
from lapweave.core.constraints import Pairs, Supervision, draw_pairs
from lapweave.core.method import Method
from lapweave.core.points import Points
from lapweave.estimators.functions import as_points
from lapweave.methods.learners.logistic import _newton
from lapweave.methods.modifiers.ensemble import equal_traces
from lapweave.selection.cross_validation import validation_scores
from lapweave.selection.folds import stratified_folds

X, TRUTH = blobs(36, spread=2)
Y = hide(TRUTH, 4)
LABELED, T = Y >= 0, np.where(Y[Y >= 0, None] == np.arange(3), 1.0, -1.0)
K, L = rbf_kernel(X, gamma=0.2), dense(build_matrix("lap", X))
LEARNERS = ["kls", "svm", "logistic"]


def general_solver(learner, t, gamma_a, gamma_i):
    """The scores at the optimum of the paper's objective, over the 36 expansion weights."""
    n, count = len(X), len(t)
    Q = gamma_a * K + gamma_i / n**2 * K @ L @ K
    if learner == "svm":  # weights, intercept, slacks
        margins = np.column_stack([t[:, None] * K[LABELED], t, np.eye(count)])
        found = minimize(
            lambda v: v[n + 1 :].mean() + v[:n] @ Q @ v[:n],
            np.r_[np.zeros(n + 1), np.ones(count)],
            jac=lambda v: np.r_[2 * Q @ v[:n], 0, np.full(count, 1 / count)],
            bounds=[(None, None)] * (n + 1) + [(0, None)] * count,
            constraints={
                "type": "ineq",
                "fun": lambda v: margins @ v - 1,
                "jac": lambda v: margins,
            },
            method="SLSQP",
            options={"ftol": 1e-14, "maxiter": 2000},
        )
        return K @ found.x[:n] + found.x[n]
    loss = (lambda m: (1 - m) ** 2) if learner == "kls" else (lambda m: np.logaddexp(0, -m))
    found = minimize(
        lambda a: loss(t * (K[LABELED] @ a)).mean() + a @ Q @ a,
        np.zeros(n),
        jac="3-point",
        tol=1e-12,
    )
    return K @ found.x


@pytest.mark.parametrize(("gamma_a", "gamma_i"), [(1e-3, 1.0), (1e-2, 10.0)])
@pytest.mark.parametrize("learner", LEARNERS)
def test_each_learner_reaches_the_optimum_of_the_papers_objective(learner, gamma_a, gamma_i):
    scores = fit(f"lap+{learner}", X, Y, gamma=0.2, gamma_a=gamma_a, gamma_i=gamma_i).scores
    for c in range(3):
        np.testing.assert_allclose(
            scores[:, c], general_solver(learner, T[:, c], gamma_a, gamma_i), atol=1e-4
        )


@pytest.mark.parametrize("learner", LEARNERS)
def test_without_the_graph_each_learner_is_scikit_learns(learner, rng):
    new, C = rng.normal(size=(20, 4)), 1 / (2 * 12 * 1e-3)
    ours = fit(
        f"lap+{learner}",
        X,
        Y,
        kernel="linear" if learner == "logistic" else "rbf",
        gamma=0.2,
        gamma_a=1e-3,
        gamma_i=0,
    )
    for c, t in enumerate(T.T):
        if learner == "kls":
            theirs = KernelRidge(12e-3, kernel="rbf", gamma=0.2).fit(X[LABELED], t).predict(new)
        else:
            svc, logistic = (
                SVC(C=C, gamma=0.2, tol=1e-9),
                LogisticRegression(C=C, fit_intercept=False, tol=1e-12, solver="newton-cholesky"),
            )
            theirs = (
                (svc if learner == "svm" else logistic).fit(X[LABELED], t).decision_function(new)
            )
        np.testing.assert_allclose(ours.extend(new)[:, c], theirs, atol=1e-5)


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_grids_corners_are_finite_or_a_named_failure(learner):
    finite = 0
    for gamma_a in (1e-10, 1e10):
        for gamma_i in (1e-10, 1e10):
            try:
                finite += np.isfinite(
                    fit(f"lap+{learner}", X, Y, gamma_a=gamma_a, gamma_i=gamma_i).scores
                ).all()
            except ArithmeticError as error:
                assert "ill-conditioned" in str(error)
    assert finite >= 3


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_fast_grid_equals_refitting_without_the_held_out_labels(learner):
    rows = np.flatnonzero(LABELED)
    grid = [
        {"gamma_a": a, "gamma_i": i} for a in (1e-5, 1e-3, 1e-1, 10.0) for i in (1e-2, 1.0, 100.0)
    ]
    found = validation_scores(Method.named(f"lap+{learner}"), as_points(X), Y, grid)
    folds = (
        np.arange(12)[:, None]
        if learner == "kls"
        else stratified_folds(Y[rows], ranks=Points(X).ranks[rows])
    )
    for scores, options in zip(found, grid, strict=True):
        for held in folds:
            shown = Y.copy()
            shown[rows[held]] = -1
            # Leave-one-out keeps the ridge l·γ of all twelve labels.
            same = (
                {name: value * 12 / 11 for name, value in options.items()}
                if learner == "kls"
                else options
            )
            refit = fit(f"lap+{learner}", X, shown, **same).scores[rows[held]]
            np.testing.assert_allclose(scores[held], refit, atol=1e-9 if learner == "kls" else 5e-3)


@pytest.mark.parametrize("budget", [0, 3, 100])
def test_logistic_steps_are_the_same_by_conjugate_gradients_or_by_factoring(budget):
    K_l, A = K[np.ix_(LABELED, LABELED)], np.zeros((3, 12))
    assert _newton(K_l, T.T.copy(), 50.0, A, 1e-7, budget) == (True, 100 if budget == 100 else 0)
    np.testing.assert_allclose(A.T, 50 * T / (1 + np.exp(T * (K_l @ A.T))), atol=1e-10)


def test_fits_that_share_the_kernel_of_new_points_score_them_as_each_would_alone(rng):
    points, new = as_points(X), Points(rng.normal(size=(5, 4)))
    for options in ({"gamma_a": 1.0}, {"gamma_a": 1e-3}, {"gamma": 0.5}):
        (fitted,) = Method.named("lap+svm").fit(points, Y[None], options)
        np.testing.assert_allclose(fitted.extend.on(new), fitted.extend(new.X), rtol=1e-12)


def test_a_precomputed_kernel_equals_the_linear_one(rng):
    new = rng.normal(size=(5, 4))
    linear, given = (
        fit("tcpa+kls", X, Y, kernel="linear"),
        fit("tcpa+kls", X @ X.T, Y, kernel="precomputed"),
    )
    np.testing.assert_allclose(given.extend(new @ X.T), linear.extend(new), atol=1e-7)


def test_landmarks_come_close_to_the_exact_kernel_and_are_recorded():
    X, y = blobs(900, spread=1.5)
    shown = hide(y, 10)
    exact = np.mean(predict("lap+kls", X, shown) == y)
    assert np.mean(predict("lap+kls", X, shown, landmarks=200) == y) > exact - 0.01
    assert fit("lap+kls", X, y, landmarks=200).notes["landmarks"] == 200


PAIRS = draw_pairs(TRUTH, 1.0, np.random.default_rng(0))


def edited(modifier, **options):
    method = Method.named(modifier)
    return method.modified(method.graph(as_points(X), {}), options, Supervision(PAIRS, None))


def adjacency(pairs):
    A = np.zeros_like(L)
    A[pairs[:, 0], pairs[:, 1]] = A[pairs[:, 1], pairs[:, 0]] = 1
    return A


def test_the_constraint_forms_are_the_papers():
    M, C = adjacency(PAIRS.must_link), adjacency(PAIRS.cannot_link)
    L_M = np.diag(M.sum(axis=1)) - M
    np.testing.assert_allclose(dense(edited("must_link_sum", alpha=0.3).L), L + 0.3 * L_M)
    flipped = edited("cannot_link")
    np.testing.assert_allclose(dense(flipped.L), L * (1 - 2 * C))
    assert flipped.notes["constraints_acted"] == np.sum(L * C != 0) / 2 > 0
    product = L @ (L_M + 0.01 * np.eye(len(L)))
    values = np.linalg.eigvalsh(product + product.T) / 2
    assert values[0] < -0.01
    np.testing.assert_allclose(
        np.linalg.eigvalsh(edited("must_link_product", alpha=0.01).L), values.clip(0), atol=1e-10
    )


def test_cannot_link_refuses_a_matrix_that_it_would_make_indefinite():
    with pytest.raises(InputError, match="use lap or nlap"):
        fit("ll+cannot_link", X, Y, PAIRS)


def test_drawn_pairs_are_true_and_grow_with_their_share():
    few = draw_pairs(TRUTH, 0.25, np.random.default_rng(0))
    assert (np.diff(TRUTH[PAIRS.must_link]) == 0).all() and np.diff(PAIRS.must_link).all()
    assert np.diff(TRUTH[PAIRS.cannot_link]).all()
    np.testing.assert_array_equal(few.must_link, PAIRS.must_link[:9])


def test_constraints_without_pairs_say_what_is_missing():
    assert (
        fit("must_link_sum", X, Y, Pairs(*np.empty((2, 0, 2), int))).notes["constraints_acted"] == 0
    )
    with pytest.raises(InputError, match="set `side`"):
        fit("must_link_sum", X, Y)


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_ensembles_objective_never_rises(learner):
    members = equal_traces([dense(build_matrix("lap", X, k=k)) for k in (2, 5, 20)])
    loss = {
        "kls": lambda m: (1 - m) ** 2,
        "svm": lambda m: np.maximum(0, 1 - m),
        "logistic": lambda m: np.logaddexp(0, -m),
    }
    objectives = []
    for rounds in range(1, 6):
        fitted = fit(
            f"lap+ensemble+{learner}",
            X,
            Y,
            members={"k": [2, 5, 20]},
            rounds=rounds,
            gamma=0.2,
            gamma_a=1e-3,
            gamma_i=30.0,
        )
        F, f = fitted.scores, fitted.scores - fitted.extend.intercept
        mu = [fitted.notes[f"weight:k={k}"] for k in (2, 5, 20)]
        roughness = sum(m**2 * np.vdot(f, M @ f) for m, M in zip(mu, members, strict=True))
        norm = np.vdot(f, np.linalg.solve(K, f))
        objectives.append(
            loss[learner](T * F[LABELED]).sum() / 12 + 1e-3 * norm + 30 / 36**2 * roughness
        )
        assert sum(mu) == pytest.approx(1)
    assert objectives[-1] < objectives[0]
    assert all(later <= earlier + 1e-7 for earlier, later in pairwise(objectives))


def test_an_ensemble_over_views_prefers_the_informative_one(rng):
    X, y = blobs(120)
    views = {"signal": slice(0, 4), "noise": slice(4, 8)}
    points = Points(np.hstack([X, rng.normal(size=X.shape)]), views=views)
    (fitted,) = Method.named("lap+ensemble+kls").fit(points, hide(y, 10)[None], {})
    assert fitted.notes["weight:signal"] > 0.7

"""What holds for every acquisition, and each one's choices against a literal reference."""

from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from lapweave import Fit, InputError, acquisition
from lapweave.core.plugins import load_plugins
from lapweave.core.points import Points
from lapweave.core.query import ask
from lapweave.core.registry import acquisition_names, names
from lapweave.methods.acquisitions import _influence, _spectral
from lapweave.methods.acquisitions._nodes import NodeGraph

PLUGIN = Path(__file__).parents[2] / "workflow" / "plugins" / "peer_acquisitions.py"
BUILT_IN = acquisition_names()
ON_A_GRAPH = ["coverage", "default", "model_change", "variance"]


def case(n=40):
    """A connected graph of mean degree 1, four labels, and probabilities of three classes."""
    rng = np.random.default_rng(0)
    W = np.triu(rng.random((n, n)) * (rng.random((n, n)) < 6 / n) + np.eye(n, k=1), 1)
    W = (W + W.T) * n / (2 * W.sum())
    return W, np.r_[0, 1, 2, 0, np.full(n - 4, -1)], rng.dirichlet(np.ones(3), n)


def on_graph(W):
    return Points(None, sparse.csr_array(W))


def normalized(W):
    return np.eye(len(W)) - W / np.sqrt(np.outer(W.sum(0), W.sum(0)))


def clusters(sizes):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    return np.random.default_rng(0).normal(size=(len(truth), 2)) + 30 * truth[:, None], truth


def greedily(gain, y, n):
    labeled = np.flatnonzero(y >= 0).tolist()
    for _ in range(n):
        labeled.append(max(set(range(len(y))) - set(labeled), key=lambda i: gain(labeled, i)))
    return labeled[-n:]


@pytest.mark.parametrize("at_once", [500, 2])
def test_coverage_lowers_the_variance_of_the_fields_sum_the_most(at_once, monkeypatch):
    monkeypatch.setattr(_influence, "CHOICES_AT_ONCE", at_once)
    W, y, _ = case()
    Q = normalized(W) + (0.005 + 0.1 / 40) * np.eye(40)

    def gain(labeled, i):
        return -np.linalg.inv(np.delete(np.delete(Q, [*labeled, i], 0), [*labeled, i], 1)).sum()

    assert ask("coverage", on_graph(W), y, None, 6).tolist() == greedily(gain, y, 6)


def test_variance_and_model_change_follow_their_definitions():
    W, y, P = case()

    def covariance(labeled):
        observed = np.diag(np.isin(range(40), labeled) / 0.1**2)
        return np.linalg.inv(normalized(W) + 1e-4 * np.eye(40) + observed)

    def change(labeled, i):  # of the posterior mean, if the answer departs from it by the doubt
        doubt = 1 - np.diff(np.sort(P[i]))[-1]
        return np.linalg.norm(covariance([*labeled, i])[i] * doubt)

    least_trace = greedily(lambda labeled, i: -covariance([*labeled, i]).trace(), y, 6)
    assert ask("variance", on_graph(W), y, Fit(P), 6).tolist() == least_trace
    assert ask("model_change", on_graph(W), y, Fit(P), 6).tolist() == greedily(change, y, 6)


@pytest.mark.usefixtures("own_registry")
def test_graphlearnings_rules_choose_as_ours_and_as_its_own_learner_does():
    gl = pytest.importorskip("graphlearning")
    load_plugins([str(PLUGIN)])
    W, y, P = case(80)
    for name in "variance", "model_change":
        ours = ask(name, on_graph(W), y, Fit(P), 6, options={"rank": 50})
        assert ours.tolist() == ask(f"gl_{name}", on_graph(W), y, Fit(P), 6).tolist()
    model = gl.ssl.laplace(sparse.csr_matrix(W))
    values, V = np.linalg.eigh(normalized(W))
    prior = {"C": np.diag(1 / (values[:50].clip(0) + 1e-11)), "V": V[:, :50]}
    rule = gl.active_learning.model_change_var_opt
    own = gl.active_learning.active_learner(model, rule, np.arange(4), y[:4], **prior)
    options = {"policy": "max"}
    wrapped = ask("gl_model_change_variance", on_graph(W), y, Fit(own.u), 6, options=options)
    assert wrapped.tolist() == own.select_queries(6).tolist()


def test_a_coarse_graph_gives_nearly_the_smallest_eigenvalues(monkeypatch):
    monkeypatch.setattr(_spectral, "CELLS", 60)
    graph = NodeGraph(Points(np.random.default_rng(0).random((300, 2))))
    exact = np.linalg.eigvalsh(normalized(graph.W.toarray()))[:5]
    np.testing.assert_allclose(_spectral.spectrum(graph, 30)[0][:5], exact, rtol=0.1, atol=1e-3)


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.parametrize("classes", [0, 1, 3])
def test_the_choice_ignores_the_order_of_rows_and_keeps_to_those_allowed(
    name, classes, monkeypatch
):
    for module in _influence, _spectral:
        monkeypatch.setattr(module, "CELLS", 30)
    X, _ = clusters([70, 50])
    _, y, P = case(120)
    y, allowed = np.where(y < classes, y, -1), np.arange(120) % 3 > 0
    order = np.random.default_rng(1).permutation(120)
    rows = ask(name, Points(X), y, Fit(P), 7, allowed=allowed)
    again = ask(name, Points(X[order]), y[order], Fit(P[order]), 7, allowed=allowed[order])
    assert order[again].tolist() == rows.tolist()
    assert allowed[rows].all()


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.parametrize(
    "points",
    [
        Points(np.ones((8, 2))),
        Points(sparse.eye_array(8, format="csr")),
        on_graph(np.zeros((8, 8))),
        on_graph(np.kron(np.diag([1e300, 1, 1e-300, 0]), 1 - np.eye(2))),
    ],
    ids=["equal rows", "sparse", "no edges", "unlike pieces"],
)
def test_asking_for_more_rows_than_are_left_gives_them_all(name, points):
    y = np.r_[0, 5, np.full(6, -1)]
    scores = np.random.default_rng(0).normal(size=(8, 2)) * (np.arange(8) < 6)[:, None]
    assert sorted(ask(name, points, y, Fit(scores), 99)) == [2, 3, 4, 5, 6, 7]
    assert sorted(ask(name, points, np.full(8, -1), None, 99)) == list(range(8))
    assert not len(ask(name, points, np.zeros(8, int), None, 3))


@pytest.mark.parametrize("name", ON_A_GRAPH)
def test_copies_of_asked_or_labeled_rows_come_last(name):
    X, y = np.repeat(np.arange(6.0), 5)[:, None], np.r_[0, np.full(28, -1), 1]
    asked = X[ask(name, Points(X), y, Fit(np.tile([0.6, 0.4], (30, 1))), 8), 0]
    assert (sorted(asked[:4]), sorted(asked[4:6])) == ([1, 2, 3, 4], [0, 5])


@pytest.mark.parametrize("sizes", [[300, 150, 70, 30, 30], [700, 400, 100, 40]], ids=str)
def test_a_cold_start_asks_once_in_each_cluster_however_unequal(sizes):
    X, truth = clusters(sizes)
    rows = ask("default", Points(X), np.full(len(X), -1), None, len(sizes))
    assert sorted(truth[rows]) == list(range(len(sizes)))


def test_tiny_components_draw_no_questions():
    W = sparse.block_diag([case(400)[0], *[0.5 - 0.5 * np.eye(2)] * 20]).toarray()
    assert ask("default", on_graph(W), np.full(440, -1), None, 10).max() < 400


def test_a_batch_settles_both_doubts_where_uncertainty_asks_twice_about_one():
    x = np.arange(90.0)
    y = np.full(90, -1)
    y[[0, 45, 89]] = 0, 1, 0
    p = 0.5 * np.exp(-(((x - 22) / 6) ** 2)) + 0.45 * np.exp(-(((x - 67) / 6) ** 2))
    asked = {
        name: sorted(ask(name, Points(x[:, None]), y, Fit(np.c_[p, 1 - p]), 2))
        for name in ("uncertainty", "default")
    }
    np.testing.assert_allclose(asked["uncertainty"], [22, 22], atol=1)
    np.testing.assert_allclose(asked["default"], [22, 67], atol=3)


@pytest.mark.usefixtures("own_registry")
@pytest.mark.parametrize(
    ("answer", "message"),
    [([4, 4], "twice"), ([0, 5], "row 0"), ([4, -1], "row -1"), ([4], "2 rows"), ([4.0, 5], "2 r")],
)
def test_a_wrong_answer_is_refused(answer, message):
    acquisition("wrong")(lambda query: answer)
    W, y, P = case()
    with pytest.raises(InputError, match=message):
        ask("wrong", on_graph(W), y, Fit(P), 2)
    assert "wrong" not in names()


@pytest.mark.usefixtures("own_registry")
def test_an_acquisition_cannot_tell_how_many_classes_are_still_missing():
    seen = []
    acquisition("watching")(lambda query: seen.append(query) or query.candidates[:1])
    scores = np.array([[3.0, -1], [-2, 2], [0, 0]])
    ask("watching", Points(np.eye(3)), np.array([4, 9, -1]), Fit(scores), 1)
    assert seen[0].y.tolist() == [0, 1, -1]
    np.testing.assert_allclose(seen[0].probabilities.sum(axis=1), 1)
    assert np.sign(seen[0].probabilities[:, 0] - 0.5).tolist() == [1, -1, 0]

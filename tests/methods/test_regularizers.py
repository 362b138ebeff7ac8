import tracemalloc
import warnings

import literal
import numpy as np
import pytest
from helpers import blobs, dense, fit, hide, predict
from project import ROOT
from scipy import sparse
from sklearn.linear_model import Ridge

from lapweave import build_matrix, regularizer, transduce
from lapweave._utils.errors import InputError, MachineError
from lapweave.core.graph import Graph
from lapweave.core.plugins import load_plugins
from lapweave.core.points import Points
from lapweave.core.registry import find, names
from lapweave.methods.regularizers._p_embedding import quotients
from lapweave.methods.regularizers._power import power

REGULARIZERS = [name for name in names() if find(name).kind == "regularizer"]
SHAPES = {
    "plain": lambda rng: rng.normal(size=(60, 12)),
    "d below k": lambda rng: rng.normal(size=(60, 2)),
    "tied distances": lambda rng: np.argwhere(np.ones((3, 4, 5)))[rng.permutation(60)] / 2,
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("width", [1e-3, 1.0, 1e3])
@pytest.mark.parametrize(
    ("name", "option"), [("lap", "t"), ("nlap", "t"), ("ll", "mu"), ("tcpa", "mu")]
)
def test_matrix_and_labels_equal_the_papers(name, option, width, shape, rng):
    X = SHAPES[shape](rng) / 4
    y = hide(np.arange(60) % 20 % 3, 2)
    L, expected = build_matrix(name, X, k=5, **{option: width}), getattr(literal, name)(X, 5, width)
    np.testing.assert_allclose(dense(L), expected, rtol=0, atol=1e-8)
    top = np.sort(literal.scores(expected, y), axis=1)
    # Points midway between labels tie, and where a score underflows depends on the pivots.
    clear = top[:, -1] - top[:, -2] > 1e-7 * top[:, -1] + 1e-300
    assert clear.mean() > 0.4
    np.testing.assert_array_equal(transduce(L, y)[clear], literal.transduce(expected, y)[clear])


def test_tcpa_penalty_is_the_summed_ridge_loss_of_the_patches(X, rng):
    f, patches = rng.normal(size=len(X)), np.column_stack([range(len(X)), literal.neighbors(X, 5)])
    ridges = [(Ridge(alpha=2.0).fit(X[p], f[p]), p) for p in patches]
    loss = sum(np.sum((r.predict(X[p]) - f[p]) ** 2) + 2.0 * r.coef_ @ r.coef_ for r, p in ridges)
    assert f @ build_matrix("tcpa", X, k=5, mu=2.0) @ f == pytest.approx(loss)


@pytest.mark.parametrize("dim", [1, 2, 3])
def test_hessian_equals_the_papers(X, dim):
    L = build_matrix("hessian", X, k=12, dim=dim)
    np.testing.assert_allclose(dense(L), literal.hessian(X, 12, dim), atol=1e-8)


def test_hessian_on_a_flat_sheet_spares_linear_functions_and_points_in_no_patch(rng):
    sheet = np.vstack([rng.uniform(size=(150, 2)), [[9, 9], [-9, 9]]])
    L = build_matrix("hessian", sheet @ np.linalg.qr(rng.normal(size=(5, 2)))[0].T, k=14)
    assert not np.isin([150, 151], literal.neighbors(sheet, 14)).any()
    assert np.sum(np.linalg.eigvalsh(dense(L)) < 1e-10) == 2 + 1 + 2


def test_hessian_names_the_k_that_it_needs(X):
    with pytest.raises(InputError, match="at least 10"):
        build_matrix("hessian", X, k=9, dim=3)


def test_the_studys_closed_form_is_ll_with_every_point_as_a_neighbor(X):
    load_plugins([str(ROOT / "workflow/plugins/global_ll.py")])
    np.testing.assert_allclose(
        build_matrix("global_ll", X, mu=2.0), literal.ll(X, 59, 2.0), atol=1e-10
    )


def test_hypergraph_equals_the_papers(X):
    np.testing.assert_allclose(
        dense(build_matrix("hypergraph", X, k=5)), literal.hypergraph(X, 5), atol=1e-12
    )


@pytest.mark.parametrize(("p", "steps"), [(1.1, 1), (2.8, 0), (2.8, 3)])
def test_plap_equals_the_literal_descent(X, p, steps):
    expected = literal.p_laplacian(literal.weights(X, 6, 3.0), p, steps)
    np.testing.assert_allclose(
        build_matrix("plap", X, k=6, t=3.0, p=p, steps=steps), expected, atol=1e-8
    )


def test_at_p_2_the_p_laplacians_are_the_plain_ones(X):
    np.testing.assert_allclose(
        build_matrix("plap", X, p=2, steps=5), dense(build_matrix("lap", X)), atol=1e-10
    )
    root = np.sqrt(literal.incidence(X, 5).sum(axis=1))
    expected = 6 * root[:, None] * literal.hypergraph(X, 5) * root
    np.testing.assert_allclose(build_matrix("hplap", X, k=5, p=2), expected, atol=1e-9)


@pytest.mark.parametrize("p", [1.3, 2.8])
def test_the_p_gradient_passes_finite_differences(X, p, rng):
    W, f = literal.weights(X, 5, 3.0), rng.normal(size=len(X))
    _, gradient = quotients(sparse.coo_array(np.triu(W)), f[:, None], p)
    slopes = [
        (literal.quotient(W, f + h, p) - literal.quotient(W, f - h, p)) / 2e-7
        for h in 1e-7 * np.eye(len(X))
    ]
    np.testing.assert_allclose(gradient[:, 0], slopes, atol=1e-6)


@pytest.mark.parametrize("mutual", [False, True])
@pytest.mark.parametrize("name", REGULARIZERS)
class TestContract:
    @pytest.fixture
    def X(self, rng):
        return rng.normal(size=(75, 4)) + 50 * (np.arange(75) % 3)[:, None]  # three components

    def test_symmetric_and_semi_definite(self, name, mutual, X):
        X[:11] = X[0]
        L = dense(build_matrix(name, X, mutual=mutual))
        np.testing.assert_array_equal(L, L.T)
        assert np.linalg.eigvalsh(L)[0] > -1e-9

    @pytest.mark.parametrize("has_ties", [False, True])
    def test_indifferent_to_row_order(self, name, mutual, X, rng, has_ties):
        X = np.round(X) if has_ties else X
        order = rng.permutation(len(X))
        L = dense(build_matrix(name, X, mutual=mutual))
        np.testing.assert_allclose(
            dense(build_matrix(name, X[order], mutual=mutual)), L[order][:, order], atol=1e-6
        )

    def test_indifferent_to_scale_and_offset(self, name, mutual, X):
        L = dense(build_matrix(name, X, mutual=mutual))
        np.testing.assert_allclose(
            dense(build_matrix(name, 255 * X + 1e4, mutual=mutual)), L, atol=1e-6
        )


@pytest.mark.parametrize("name", ["lap", "ll", "tcpa", "hessian"])
def test_sparse_features_give_the_dense_features_matrix(name, rng, monkeypatch):
    monkeypatch.setattr("lapweave.numerics.arrays.BLOCK_VALUES", 1000)
    X = sparse.random_array((80, 400), density=0.05, rng=rng)
    np.testing.assert_allclose(
        dense(build_matrix(name, X)), dense(build_matrix(name, X.toarray())), atol=1e-8
    )


def test_mutual_neighbors_keep_only_edges_that_both_ends_chose(X):
    chosen = literal.incidence(X, 5) - np.eye(len(X)) > 0
    np.testing.assert_array_equal(
        dense(build_matrix("lap", X, k=5, mutual=True)) < 0, chosen & chosen.T
    )


def test_self_tuned_weights_use_both_ends_reach(X):
    reach = np.linalg.norm(X - X[literal.neighbors(X, 5)[:, -1]], axis=1)
    expected = literal.weights(X, 5, 1.0) ** (1 / np.outer(reach, reach))
    L = dense(build_matrix("lap", X, k=5, self_tuned=True))
    np.testing.assert_allclose(np.diag(np.diag(L)) - L, expected, atol=1e-12)


def test_a_graph_is_refused_by_a_regularizer_that_would_ignore_it(X):
    with pytest.raises(InputError, match="tcpa is built from features"):
        build_matrix("tcpa", X, graph=np.ones((60, 60)))


def test_power_iterates_the_matrix(X):
    L = dense(build_matrix("nlap", X))
    np.testing.assert_allclose(dense(build_matrix("nlap", X, power=3)), L @ L @ L, atol=1e-12)


def test_a_sparse_method_builds_nothing_n_by_n(rng):
    X = rng.normal(size=(20_000, 10))
    build_matrix("tcpa", X[:500], k=5)
    tracemalloc.start()
    transduce(build_matrix("tcpa", X, k=5), hide((X[:, 0] > 0).astype(int), 20))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000**2 / 2


def test_a_dense_matrix_that_cannot_fit_is_refused_with_its_size(rng, monkeypatch):
    monkeypatch.setattr("lapweave._utils.memory.memory_limit", lambda: 8e9)
    with pytest.raises(MachineError, match=r"70,000 points would need 274\.4 GB.*use a sparse"):
        build_matrix("plap", rng.normal(size=(70_000, 2)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mu": -1}, "mu must be greater than 0"),
        ({"muu": 1}, "did you mean 'mu'"),
        ({"k": 2.5}, "k must be"),
    ],
)
def test_bad_options_are_named(X, options, message):
    with pytest.raises(InputError, match=message):
        build_matrix("tcpa", X, **options)


@pytest.mark.parametrize("name", ["lap", "tcpa", "plap"])
def test_rows_that_all_repeat_alike_have_the_energy_of_the_distinct_rows(name, X, rng):
    rows, f = rng.permutation(180) % 60, rng.normal(size=60)
    assert f[rows] @ build_matrix(name, X[rows]) @ f[rows] == pytest.approx(
        f @ build_matrix(name, X) @ f
    )


def test_with_copies_lap_is_a_laplacian_whose_edges_grow_with_the_counts(X, rng):
    rows, f = np.r_[np.arange(60), rng.integers(5, size=40)], rng.normal(size=60)
    L = dense(build_matrix("lap", X[rows], k=5, t=2.0))
    assert np.triu(L, 1).max() <= 0 and np.abs(L.sum(axis=1)).max() < 1e-10
    roots = np.sqrt(np.bincount(rows))
    W = literal.weights(X, 5, 2.0) * np.sqrt(np.outer(roots, roots)) / roots.mean()
    assert f[rows] @ L @ f[rows] == pytest.approx(np.sum(W * (f - f[:, None]) ** 2) / 2)


def test_multiples_of_a_row_are_copies_under_the_cosine_metric(rng):
    X = rng.integers(1, 50, (40, 4))
    scores = fit(
        "lap", np.vstack([X, 3 * X, 7 * X]), np.r_[0, 1, [-1] * 118], metric="cosine"
    ).scores
    np.testing.assert_allclose(scores[40:80], scores[80:], atol=1e-9)


def test_a_matrix_on_too_many_copies_is_refused_with_its_size(rng, monkeypatch):
    monkeypatch.setattr("lapweave._utils.memory.memory_limit", lambda: 8e9)
    with pytest.raises(MachineError, match="100,000 points, 10 of them distinct"):
        build_matrix("lap", rng.integers(10, size=(100_000, 1)))


@pytest.fixture
def plugin(own_registry):
    """Register a regularizer `mine` that changes `lap`'s matrix."""
    lap = find("lap").function
    return lambda change: regularizer("mine")(lambda X, neighbors: change(lap(X, neighbors)))


@pytest.mark.parametrize("n", [60, 1500])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda L: -L, "sign reversed"),
        (lambda L: sparse.diags_array(L.diagonal()) - L, "looks like the edge weights"),
        (lambda L: sparse.diags_array(L.diagonal() + 1) - L, "looks like the edge weights"),
        (lambda L: L - sparse.diags_array(0.1 * L.diagonal()), "negative eigenvalue"),
    ],
)
def test_an_indefinite_matrix_is_refused_with_its_cause(change, cause, n, plugin):
    X, y = blobs(n)
    plugin(change)
    L, graph = change(build_matrix("lap", X)), Graph.of(Points(X), find("lap"), {})
    for attempt in (lambda: fit("mine", X, y), lambda: transduce(L, y), lambda: graph.edited(L)):
        with pytest.raises(InputError, match=f"not positive semi-definite.*{cause}"):
            attempt()


@pytest.mark.parametrize("name", ["nlap", "ll", "hessian"])
def test_a_singular_matrix_in_single_precision_is_admitted(name):
    X, y = blobs(1200)
    L = build_matrix(name, X).astype(np.float32)
    assert np.mean(transduce(L, hide(y, 100)) == y) > 0.6


def unequal_labels():
    X, truth = blobs(300, spread=1.5)
    return X, np.where(truth == 0, hide(truth, 30), hide(truth, 3))


@pytest.mark.parametrize("factor", [1e-9, 1e5, 1e9])
def test_the_units_of_a_plugins_matrix_change_no_label(factor, plugin):
    X, y = unequal_labels()
    plugin(lambda L: factor * L)
    np.testing.assert_array_equal(predict("mine", X, y), predict("lap", X, y))


@pytest.mark.parametrize("factor", [1e-9, 1e5, 1e9])
def test_the_units_of_a_given_graph_change_no_label(factor):
    X, y = unequal_labels()
    L = build_matrix("lap", X)
    W = sparse.diags_array(L.diagonal()) - L
    np.testing.assert_array_equal(
        transduce(build_matrix("lap", graph=factor * W), y), transduce(L, y)
    )
    np.testing.assert_array_equal(transduce(max(factor, 1) * L, y), transduce(L, y))


def test_a_high_power_does_not_outweigh_the_labels():
    X, y = unequal_labels()
    np.testing.assert_array_equal(predict("lap", X, y, k=30, power=6)[y >= 0], y[y >= 0])


def test_a_large_exponent_does_not_turn_an_ensemble_off():
    X, y = unequal_labels()
    alike = {"members": {"t_scale": [1, 1.000001]}, "exponent": 100}
    assert np.mean(predict("lap+ensemble", X, y, **alike) == predict("lap", X, y)) > 0.995


def test_only_a_graph_that_is_directed_is_called_so(rng):
    W = rng.random((20, 20))
    with warnings.catch_warnings(action="error"):
        build_matrix("lap", graph=(W + W.T) * (1 + 1e-7 * W))  # single precision's rounding
    W = W + W.T + 1e12 * np.eye(20)
    W[0, 1] = 0
    with pytest.warns(UserWarning, match="directed"):
        build_matrix("lap", graph=W)


def test_the_vectorized_power_is_the_librarys(rng):
    x, q = 10 ** rng.uniform(-10, 1, 500), np.r_[0, 1, rng.uniform(0, 9, 498)]
    np.testing.assert_allclose(list(map(power, x, q)), x**q, rtol=1e-13)

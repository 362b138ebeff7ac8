import tracemalloc

import literal
import numpy as np
import pytest
from helpers import dense, hide
from project import ROOT
from scipy import sparse
from sklearn.linear_model import Ridge

from lapweave import build_matrix, transduce
from lapweave.errors import InputError, MachineError
from lapweave.registry import find, load_plugins, names
from lapweave.regularizers._p_embedding import quotients
from lapweave.regularizers._power import power

REGULARIZERS = [name for name in names() if find(name).kind == "regularizer"]
SHAPES = {
    "plain": lambda rng: rng.normal(size=(60, 12)),
    "d below k": lambda rng: rng.normal(size=(60, 2)),
    "duplicate rows": lambda rng: np.tile(rng.normal(size=(20, 8)), (3, 1)),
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
    # Copies with two labels tie exactly, and where a score underflows depends on the pivots.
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

    def test_indifferent_to_row_order(self, name, mutual, X, rng):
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
    monkeypatch.setattr("lapweave.arrays.BLOCK_VALUES", 1000)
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
    monkeypatch.setattr("lapweave.memory.memory_limit", lambda: 8e9)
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


def test_the_vectorized_power_is_the_librarys(rng):
    x, q = 10 ** rng.uniform(-10, 1, 500), np.r_[0, 1, rng.uniform(0, 9, 498)]
    np.testing.assert_allclose(list(map(power, x, q)), x**q, rtol=1e-13)

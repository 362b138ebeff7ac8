import literal
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from lapweave import nearest_neighbors
from lapweave._utils.errors import InputError
from lapweave.core.points import Points
from lapweave.numerics.neighbors.approximate import approximate_neighbors
from lapweave.numerics.neighbors.exact import exact_neighbors
from lapweave.numerics.neighbors.search import search, search_within

DATA = {
    "plain": lambda rng: rng.normal(size=(900, 20)),
    "few dimensions": lambda rng: rng.normal(size=(900, 2)),
    "many ties": lambda rng: rng.integers(0, 2, size=(900, 12)),
    "ties in few dimensions": lambda rng: rng.integers(0, 4, size=(500, 2)),
    "bytes": lambda rng: rng.integers(0, 256, size=(500, 30), dtype=np.uint8),
    "far apart": lambda rng: rng.normal(size=(900, 20)) + 1e6 * rng.integers(0, 3, size=(900, 1)),
    "one outlier": lambda rng: np.vstack([rng.normal(size=(500, 20)), np.full(20, 1e5)]),
    "copies": lambda rng: np.tile(rng.normal(size=(20, 20)), (30, 1)),
    "all equal": lambda rng: np.ones((100, 20)),
    "minute": lambda rng: 1e-60 * rng.normal(size=(500, 20)),
}


@pytest.mark.parametrize("kind", DATA)
def test_neighbors_are_exact_with_ties_in_lexicographic_order(kind, rng):
    X = DATA[kind](rng)
    indices, distances = nearest_neighbors(X, 7)
    np.testing.assert_array_equal(X[indices], X[literal.neighbors(X, 7)])
    patches = np.sort(np.c_[np.arange(len(X)), indices], axis=1)
    assert np.diff(patches, axis=1).all()  # no row twice, and never the row itself
    expected = np.take_along_axis(cdist(X, X, "sqeuclidean"), indices, 1)
    np.testing.assert_allclose(distances, expected, rtol=1e-12)


def test_threads_do_not_change_the_neighbors(rng, monkeypatch):
    X = rng.normal(size=(13_000, 12))
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    alone = nearest_neighbors(X, 5)[0]
    monkeypatch.setenv("NUMBA_NUM_THREADS", "3")
    np.testing.assert_array_equal(nearest_neighbors(X, 5)[0], alone)


def test_rescaling_does_not_reorder_ties(rng):
    X = rng.integers(0, 3, size=(400, 12))
    np.testing.assert_array_equal(nearest_neighbors(X / 255 + 0.1)[0], nearest_neighbors(X)[0])


def test_sparse_rows_have_the_neighbors_of_their_dense_form(rng):
    X = sparse.random_array((300, 20_000), density=0.003, rng=rng)
    np.testing.assert_array_equal(nearest_neighbors(X, 5)[0], literal.neighbors(X.toarray(), 5))


@pytest.mark.parametrize("queries", [3, 1500])
def test_new_rows_find_their_nearest_fitted_rows(rng, queries):
    X, new = rng.normal(size=(800, 20)), rng.normal(size=(queries, 20))
    np.testing.assert_array_equal(exact_neighbors(X, 4, new)[0], cdist(new, X).argsort()[:, :4])


def test_the_approximate_search_finds_nearly_all_neighbors(rng):
    X = np.tanh(rng.normal(size=(20_000, 4)) @ rng.normal(size=(4, 16)))
    found, true = approximate_neighbors(X, 10)[0], nearest_neighbors(X, 10)[0]
    assert 0.98 <= (found[:, :, None] == true[:, None]).any(axis=2).mean() < 1


def test_routing_through_regions_finds_nearly_all_neighbors_too(rng, monkeypatch):
    monkeypatch.setattr("lapweave.numerics.neighbors.approximate.CLUSTER_SIZE", 16)
    monkeypatch.setattr("lapweave.numerics.neighbors.approximate.ROUTED_FROM", 100)
    X = rng.normal(size=(8000, 4)) @ rng.normal(size=(4, 12))
    found, true = approximate_neighbors(X, 10)[0], nearest_neighbors(X, 10)[0]
    assert 0.97 < (found[:, :, None] == true[:, None]).any(axis=2).mean() < 1


def test_approximate_neighbors_do_not_depend_on_an_earlier_wider_search(rng, monkeypatch):
    monkeypatch.setattr("lapweave.numerics.neighbors.approximate.CLUSTER_SIZE", 16)
    monkeypatch.setattr("lapweave.numerics.neighbors.search.APPROXIMATE_FROM", 100)
    X = rng.normal(size=(4000, 4)) @ rng.normal(size=(4, 12))
    used = Points(X)
    used.nearest(30)
    np.testing.assert_array_equal(used.nearest(5).indices, Points(X).nearest(5).indices)


def test_the_approximate_search_ignores_row_order_and_survives_distant_clusters(rng, monkeypatch):
    monkeypatch.setattr("lapweave.numerics.neighbors.approximate.CLUSTER_SIZE", 16)
    monkeypatch.setattr("lapweave.numerics.neighbors.search.APPROXIMATE_FROM", 0)
    X = np.tanh(rng.normal(size=(900, 2)) @ rng.normal(size=(2, 12)))
    X = np.round(100 * X) + 1e7 * rng.normal(size=(8, 12))[np.arange(900) % 8].round()
    order = rng.permutation(len(X))
    found, distances = nearest_neighbors(X, 5, exact=False)
    shuffled = nearest_neighbors(X[order], 5, exact=False)[0]
    np.testing.assert_array_equal(X[order][shuffled], X[found][order])
    assert np.mean(distances == nearest_neighbors(X, 5)[1]) > 0.98


def test_a_new_row_too_distant_for_single_precision_gets_true_distances(rng):
    X, new = rng.normal(size=(300, 20)), rng.normal(size=(2, 20)) * [[1e25], [1e60]]
    indices, distances = exact_neighbors(X, 4, new)
    assert np.diff(np.sort(indices)).all()
    np.testing.assert_allclose(distances, np.sort(cdist(new, X, "sqeuclidean"))[:, :4])


def test_sparse_rows_with_a_large_offset_have_exact_neighbors(rng):
    for seed in range(4):
        X = np.c_[np.full(80, 1e9 + seed / 7), rng.random((80, 30)) * (rng.random((80, 30)) < 0.2)]
        found = search(sparse.csr_array(X), 3).indices
        np.testing.assert_array_equal(found, literal.neighbors(X, 3))


def test_no_copy_is_a_hub_or_prefers_the_copies_beside_it_in_the_file():
    indices = nearest_neighbors(np.zeros((1000, 2)), 5)[0]
    assert (np.bincount(indices.ravel()) == 5).all()
    assert np.mean(indices // 500 == np.arange(1000)[:, None] // 500) < 0.55


def test_a_search_within_groups_stays_within_them(X):
    groups = np.arange(len(X)) % 3
    assert (groups[search_within(X, 4, groups).indices] == groups[:, None]).all()


def test_a_given_k_must_fit_and_a_default_one_shrinks(X):
    assert nearest_neighbors(X[:4])[0].shape == (4, 3)
    with pytest.raises(InputError, match="from 1 to 3 for 4 points"):
        nearest_neighbors(X[:4], 4)


def test_a_missing_feature_is_named(X):
    X[5, 2] = np.nan
    with pytest.raises(InputError, match="row 5, column 2"):
        nearest_neighbors(X, 3)

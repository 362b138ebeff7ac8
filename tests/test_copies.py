import numpy as np
import pytest
from scipy import sparse

from lapweave.copies import Copies
from lapweave.graph import Points


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("shape", [(200, 1), (200, 4), (60, 40), (1, 3)])
def test_distinct_rows_are_in_lexicographic_order(form, shape):
    rng = np.random.default_rng(0)
    X = rng.integers(-2, 3, shape) * (rng.random(shape) < 0.3) * 1.0
    X = X[rng.integers(len(X), size=len(X))] * rng.choice([-1, 1], (len(X), 1))
    rows, index, counts = np.unique(X, axis=0, return_inverse=True, return_counts=True)
    copies = Copies.of(form(X))
    assert np.array_equal(X[copies.first], rows)
    assert np.array_equal(copies.index, index)
    assert np.array_equal(copies.counts, counts)
    assert np.array_equal(Copies.of(form(0.37 * X + 5)).index, index)


def test_equal_rows_in_other_groups_or_on_a_given_graph_are_not_copies():
    X = np.array([[1.0], [0], [1], [1]])
    assert Points(X).copies.counts.tolist() == [1, 3]
    assert Points(X, class_groups=np.array([1, 0, 0, 1])).copies.index.tolist() == [2, 0, 1, 2]
    assert not Points(X, sparse.csr_array(1 - np.eye(4))).copies.found

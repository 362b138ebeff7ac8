import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.ensemble import ExtraTreesClassifier

from lapweave.numerics.trees import Trees

X, Y = load_digits(return_X_y=True)


def test_the_votes_are_those_of_scikit_learns_extra_trees_but_for_chance():
    ours = Trees.grow(X[:200], Y[:200], 10, 300, 0)(X[200:500])
    first, second = (
        ExtraTreesClassifier(300, random_state=seed).fit(X[:200], Y[:200]).predict_proba(X[200:500])
        for seed in (0, 1)
    )
    assert np.abs(ours - first).mean() < 1.1 * np.abs(second - first).mean()


def test_a_fitted_row_gets_the_shares_of_its_copies_labels():
    rows, y = np.array([[0.0], [0], [0], [1], [2]]), np.array([0, 0, 1, 1, 2])
    expected = [[2 / 3, 1 / 3, 0]] * 3 + [[0, 1, 0], [0, 0, 1]]
    assert Trees.grow(rows, y, 3, 5, 0)(rows) == pytest.approx(np.array(expected))


def test_joined_trees_give_the_mean_of_their_votes():
    rows = X[:300, 18:22] // 6  # many copies, whose labels differ
    groups = [Trees.grow(rows[seed::2], Y[:300][seed::2], 10, 4, seed) for seed in (0, 1)]
    expected = (groups[0](rows) + groups[1](rows)) / 2
    assert Trees.joined(groups)(rows) == pytest.approx(expected, abs=1e-6)


def test_rows_that_are_too_narrow_are_refused():
    with pytest.raises(IndexError):
        Trees.grow(X[:50], Y[:50], 10, 2, 0)(X[:5, :2])

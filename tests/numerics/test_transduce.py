import literal
import numpy as np
import pytest
from helpers import blobs, dense, fit, hide

from lapweave import build_matrix, transduce
from lapweave._utils.errors import InputError
from lapweave.core.method import Method
from lapweave.estimators.functions import as_points
from lapweave.selection.cross_validation import validation_scores


def test_a_dense_matrix_gives_the_same_labels():
    X, y = blobs(400, spread=2)
    L, shown = build_matrix("tcpa", X), hide(y, 3)
    np.testing.assert_array_equal(transduce(dense(L), shown), literal.transduce(dense(L), shown))


def test_labels_need_not_be_consecutive_and_a_split_may_lack_a_class():
    X, y = blobs()
    L, Y = build_matrix("ll", X), np.array([hide(y, 3), np.where(y == 1, -1, hide(y, 3))])
    names = np.array([10, 500, 7, -1])
    expected = [names[literal.transduce(dense(L), labels)] for labels in Y]
    np.testing.assert_array_equal(transduce(L, names[Y]), expected)


@pytest.mark.parametrize(
    ("L", "y", "message"),
    [
        (np.eye(3), [0, 1], r"must be \(3,\)"),
        (np.eye(3), [0.5, 1, 1], "whole numbers"),
        (np.eye(3), [-1, -1, -1], "no point is labeled"),
        (np.triu(np.ones((3, 3))), [0, 1, -1], "symmetric"),
        (np.full((3, 3), np.nan), [0, 1, -1], "NaN"),
    ],
)
def test_bad_input_is_named(L, y, message):
    with pytest.raises(InputError, match=message):
        transduce(L, y)


@pytest.mark.parametrize("weight", [1e4, 1.0])
def test_leave_one_out_equals_refitting_without_each_label(weight):
    X, y = blobs(spread=2)
    shown, L = hide(y, 4), dense(build_matrix("tcpa", X))
    (found,) = validation_scores(
        Method.named("tcpa"), as_points(X), shown, [{"label_weight": weight}]
    )
    for scores, i in zip(found, np.flatnonzero(shown >= 0), strict=True):
        without = np.where(np.arange(len(y)) == i, -1, shown)
        np.testing.assert_allclose(scores, literal.scores(L, without, weight)[i], atol=2e-6)


def test_class_mass_gives_each_class_its_share_of_the_labels():
    X, y = blobs(spread=2)
    shown = np.where(np.arange(90) < 4, y, -1)
    np.testing.assert_allclose(
        fit("lap", X, shown, class_mass=True).scores[4:].sum(axis=0), [2, 1, 1]
    )

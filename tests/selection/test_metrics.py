import numpy as np
import pytest
from sklearn import metrics as reference

from lapweave.selection import metrics


def test_metrics_equal_scikit_learns_also_with_tied_scores(rng):
    truth, scores, classes = (
        rng.integers(0, 4, 200),
        rng.integers(1, 9, (200, 4)).astype(float),
        np.arange(4),
    )
    assert metrics.macro_f1(truth, scores, classes) == pytest.approx(
        reference.f1_score(truth, scores.argmax(axis=1), average="macro")
    )
    expected = {c: reference.average_precision_score(truth == c, scores[:, c]) for c in classes}
    assert metrics.average_precisions(truth, scores, classes) == pytest.approx(expected)


def test_eleven_point_ap_takes_the_best_precision_at_or_past_each_recall():
    truth, scores = np.array([0, 1, 1, 0]), np.array([[4.0, 0], [3, 1], [2, 1], [1, 0]])
    assert metrics.average_precisions(truth, scores, np.arange(2), True)[0] == pytest.approx(
        (6 + 5 / 2) / 11
    )

from itertools import product

import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics as reference

from lapweave.selection import metrics
from lapweave.selection.calibration import normalized, temperature_scaled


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


@pytest.mark.parametrize("c", [2, 4])
def test_the_metrics_of_ranks_and_probabilities_equal_scikit_learns(rng, c):
    truth, classes = rng.choice(c, 300, p=np.arange(1, c + 1) / sum(range(c + 1))), np.arange(c)
    P = normalized(rng.integers(0, 4, (300, c)) + (truth[:, None] == classes) * 1.0)
    assert metrics.balanced_accuracy(truth, P, classes) == pytest.approx(
        reference.balanced_accuracy_score(truth, P.argmax(axis=1))
    )
    assert metrics.area_under_roc(truth, P, classes) == pytest.approx(
        reference.roc_auc_score(truth, P[:, 1] if c == 2 else P, multi_class="ovr")
    )
    assert metrics.log_loss(truth, P, classes) == pytest.approx(reference.log_loss(truth, P))


# Class 0 has no label, class 3 is not in the truth, the last row is unreached, and one is a tie.
TRUTH, CLASSES = np.array([0, 1, 1, 2, 2]), np.array([1, 2, 3])
SCORES = np.array([[3.0, 1, 0], [3, 1, 0], [0, 1, 3], [1, 1, 0], [0, 0, 0]])


def test_balanced_accuracy_averages_over_the_true_classes_and_counts_unreached_as_wrong():
    assert metrics.balanced_accuracy(TRUTH, SCORES, CLASSES) == pytest.approx((0 + 1 / 2 + 0) / 3)


def test_auc_is_the_share_of_pairs_in_the_right_order_and_needs_two_classes():
    areas = [0.5]  # of the class without a label
    for label, column in ((1, SCORES[:, 0]), (2, SCORES[:, 1])):
        pairs = product(column[label == TRUTH], column[label != TRUTH])
        areas.append(np.mean([(a > b) + (a == b) / 2 for a, b in pairs]))
    assert metrics.area_under_roc(TRUTH, SCORES, CLASSES) == pytest.approx(np.mean(areas))
    assert np.isnan(metrics.area_under_roc(TRUTH[1:3], SCORES[1:3], CLASSES))


def test_in_log_loss_an_unreached_row_is_a_guess_and_an_unlabeled_class_has_no_probability():
    P = [[0, 0.75, 0.25, 0], [0, 0.75, 0.25, 0], [0, 0, 0.25, 0.75], [0, 0.5, 0.5, 0]]
    expected = reference.log_loss(TRUTH, [*P, [0, 1 / 3, 1 / 3, 1 / 3]], labels=range(4))
    assert metrics.log_loss(TRUTH, normalized(SCORES), CLASSES) == pytest.approx(expected)


def test_calibration_error_shares_a_tie_among_its_classes():
    # Three rows are 75% sure and one of them is right. The tie and the guess are calibrated.
    error = metrics.calibration_error(TRUTH, normalized(SCORES), CLASSES)
    assert error == pytest.approx(3 / 5 * (0.75 - 1 / 3))


def test_calibration_error_is_the_weighted_gap_in_fifteen_bins(rng):
    P, truth = rng.dirichlet([1, 1, 1], 500), rng.integers(0, 3, 500)
    expected = 0
    for low in range(15):
        rows = (low / 15 < P.max(axis=1)) & (P.max(axis=1) <= (low + 1) / 15)
        if rows.any():
            right = P[rows].argmax(axis=1) == truth[rows]
            expected += rows.mean() * abs(right.mean() - P[rows].max(axis=1).mean())
    assert metrics.calibration_error(truth, P, np.arange(3)) == pytest.approx(expected)


@pytest.mark.parametrize("unit", [1e-30, 1, 1e12])
def test_temperature_scaling_recovers_the_true_probabilities_in_any_unit(rng, unit):
    logits = 2 * rng.normal(size=(20_000, 3))
    truth = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    found = temperature_scaled(unit * logits[:50], unit * (logits + 7), truth)
    assert found == pytest.approx(softmax(logits[:50], axis=1), abs=0.01)


def test_a_few_right_labels_give_no_certainty_and_wrong_ones_give_a_guess():
    held_out, truth = np.eye(2)[[0, 0, 1, 1]], np.array([0, 0, 1, 1])
    assert temperature_scaled(held_out, held_out, truth).max(axis=1) == pytest.approx(5 / 6)
    assert (temperature_scaled(held_out, held_out, 1 - truth) == 0.5).all()

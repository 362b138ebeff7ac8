import numpy as np
import pytest
from scipy import special, stats

from lapweave.core.points import Points
from lapweave.selection.accuracy import estimate_accuracy, wilson_interval


def two_gaussians(n, seed, rare=0.5):
    """Points, true classes and exact posteriors. These use no label, so they are held out too."""
    rng = np.random.default_rng(seed)
    truth = (rng.random(n) < rare).astype(int)
    x = rng.normal(size=n) + 2 * truth - 1
    p = special.expit(2 * x + special.logit(rare))
    return Points(x[:, None]), truth, np.column_stack([1 - p, p])


def judged(points, truth, P, is_labeled, weights=1.0):
    y = np.where(is_labeled, truth, -1)
    accuracy = np.mean(((P * weights).argmax(axis=1) == truth)[~is_labeled])
    return estimate_accuracy(points, y, P, P[is_labeled], weights), accuracy


@pytest.mark.parametrize(("hits", "trials"), [(0, 5), (7, 20), (300, 300)])
def test_wilsons_interval_is_scipys(hits, trials):
    expected = stats.binomtest(hits, trials).proportion_ci(0.9, "wilson")
    assert wilson_interval(hits / trials, trials) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(("labeled", "unlabeled"), [(20, 500), (300, 20)])
@pytest.mark.parametrize("sharpness", [1, 3], ids=["calibrated", "overconfident"])
def test_the_interval_covers_the_accuracy(labeled, unlabeled, sharpness):
    covered = []
    for seed in range(60):
        points, truth, P = two_gaussians(labeled + unlabeled, seed)
        P = special.softmax(sharpness * np.log(P), axis=1)
        estimate, accuracy = judged(points, truth, P, np.arange(len(P)) < labeled)
        covered.append(estimate.interval[0] <= accuracy <= estimate.interval[1])
    assert np.mean(covered) >= 0.85


def test_labels_on_the_hard_rows_do_not_drag_the_estimate_down():
    points, truth, P = two_gaussians(3000, 0)
    is_labeled = P.max(axis=1) < 0.65
    estimate, accuracy = judged(points, truth, P, is_labeled)
    assert np.mean(P.argmax(axis=1)[is_labeled] == truth[is_labeled]) < accuracy - 0.2
    assert estimate.accuracy == pytest.approx(accuracy, abs=0.04)


def test_class_weights_change_the_estimates_as_they_change_the_decisions():
    points, truth, P = two_gaussians(6000, 0, rare=0.05)
    for weights in np.ones(2), np.array([1, 19]):
        estimate, accuracy = judged(points, truth, P, np.arange(6000) < 3000, weights)
        recall = np.mean((P * weights).argmax(axis=1)[3000:][truth[3000:] == 1])
        assert estimate.accuracy == pytest.approx(accuracy, abs=0.02)
        assert estimate.recall[1] == pytest.approx(recall, abs=0.1)


@pytest.mark.parametrize(("classes", "unseen"), [(6, 0), (12, 0.5)])
def test_distances_tell_whether_lone_labels_point_to_unlabeled_classes(classes, unseen):
    truth = np.arange(20 * classes) % classes
    X = 100 * np.eye(classes)[truth] + np.random.default_rng(0).normal(size=(len(truth), classes))
    y = np.full(len(truth), -1)
    y[:6], y[classes : classes + 3] = range(6), range(3)
    P = 0.001 + 0.994 * np.eye(6)[truth % 6]
    estimate = estimate_accuracy(Points(X), y, P, P[y >= 0])
    assert estimate.accuracy == pytest.approx(1 - unseen, abs=0.05)


def test_labeled_copies_do_not_vouch_for_rows_that_have_none():
    points, truth, P = two_gaussians(400, 0)
    rows = np.r_[np.tile(np.arange(30), 10), 30:400]
    points, truth, P = Points(points.X[rows]), truth[rows], P[rows]
    P[:300] = 0.01 + 0.98 * np.eye(2)[truth[:300]]
    estimate, accuracy = judged(points, truth, P, np.arange(len(P)) < 340)
    assert estimate.interval[0] < accuracy < estimate.interval[1] < 0.97
    only_copies, _ = judged(points, truth, P, np.arange(len(P)) < 300)
    assert np.isnan(only_copies.accuracy) and only_copies.interval == (0, 1)

import numpy as np
import pytest
from scipy import sparse, special
from sklearn.datasets import load_digits

from lapweave import AutoClassifier, load_model, suggest
from lapweave.core.points import Points
from lapweave.labeling.summary import on_gain
from lapweave.methods.learners._auto import model as auto
from lapweave.methods.learners._auto.stability import changed_share
from lapweave.numerics.products import Recurrence
from lapweave.selection.accuracy import estimate_accuracy


def two_gaussians(n, seed, rare=0.5):
    """Points, true classes and exact posteriors. These use no label, so they are held out too."""
    rng = np.random.default_rng(seed)
    truth = (rng.random(n) < rare).astype(int)
    x = rng.normal(size=n) + 2 * truth - 1
    p = special.expit(2 * x + special.logit(rare))
    return Points(x[:, None]), truth, np.column_stack([1 - p, p])


def judged(points, truth, P, is_labeled, weights=None, **known):
    y = np.where(is_labeled, truth, -1)
    accuracy = np.mean(
        ((P if weights is None else P * weights).argmax(axis=1) == truth)[~is_labeled]
    )
    return estimate_accuracy(points, y, P, P[is_labeled], weights, **known), accuracy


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
def test_the_graph_tells_whether_lone_labels_point_to_unlabeled_classes(classes, unseen):
    truth = np.arange(20 * classes) % classes
    X = 100 * np.eye(classes)[truth] + np.random.default_rng(0).normal(size=(len(truth), classes))
    y = np.full(len(truth), -1)
    y[:6], y[classes : classes + 3] = range(6), range(3)
    P = 0.001 + 0.994 * np.eye(6)[truth % 6]
    points = Points(X)
    cliques = np.equal.outer(*[truth[points.copies.first]] * 2) / 20
    walk = Recurrence.of(sparse.csr_array(cliques))
    estimate = estimate_accuracy(points, y, P, P[y >= 0], walk=walk)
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


def test_labels_on_the_hard_rows_widen_the_interval():
    points, truth, P = two_gaussians(3000, 0)
    ranks = np.argsort(np.argsort(P.max(axis=1)))
    hard, even = (judged(points, truth, P, rows)[0] for rows in (ranks < 300, ranks % 10 == 0))
    assert np.ptp(hard.interval) > 2 * np.ptp(even.interval)


def test_stable_predictions_sway_a_few_labels_but_not_many():
    points, truth, P = two_gaussians(3000, 0)

    def swing(labels):
        rows = np.arange(3000) < labels
        stable, unstable = (judged(points, truth, P, rows, instability=s)[0] for s in (0, 0.2))
        return stable.accuracy - unstable.accuracy

    assert swing(20) > 0.1 and 0 < swing(1000) < 0.01


def test_stable_predictions_do_not_vouch_for_a_rule_that_only_guesses():
    points, _, P = two_gaussians(500, 0)
    P, truth = 0.5 + (P - 0.5) / 100, np.arange(500) % 2
    estimate, _ = judged(points, truth, P, np.arange(500) < 20, instability=0)
    unaided, _ = judged(points, truth, P, np.arange(500) < 20)
    assert estimate.accuracy == pytest.approx(unaided.accuracy, abs=0.03)


def test_instability_is_the_share_of_predictions_that_a_run_changes():
    rng = np.random.default_rng(0)
    members, weights = rng.normal(size=(2, 4, 3, 50)), rng.random((4, 2))
    blends = [w[0] * members[0, run] + w[1] * members[1, run] for run, w in enumerate(weights)]
    changes = [scores.argmax(axis=0) != blends[-1].argmax(axis=0) for scores in blends[:-1]]
    assert changed_share(list(members), weights) == pytest.approx(np.mean(changes))


def test_a_fit_estimates_once_and_equal_class_weights_change_nothing(monkeypatch):
    calls = []

    def counted(*arguments, **known):
        calls.append(arguments)
        return estimate_accuracy(*arguments, **known)

    monkeypatch.setattr(auto, "estimate_accuracy", counted)
    points, truth, _ = two_gaussians(200, 0)
    y = np.where(np.arange(200) < 30, truth, -1)
    plain = AutoClassifier().fit(points, y)
    assert len(calls) == 1
    weighted = AutoClassifier(class_weight={0: 2, 1: 2}).fit(points, y)
    assert weighted.accuracy_interval_ == pytest.approx(plain.accuracy_interval_)


def test_the_estimate_follows_a_loop_from_no_labels_and_the_gain_fades():
    X, truth = load_digits(return_X_y=True)
    points, truth, y = Points(X[:600]), truth[:600], np.full(600, -1)
    rows, misses, gains = suggest(points, y), [], []
    for _ in range(8):
        y[rows] = truth[rows]
        model = AutoClassifier(warm_start=True).fit(points, y)
        accuracy = np.mean((model.transduction_ == truth)[y < 0])
        misses.append(abs(model.estimated_accuracy_ - accuracy))
        gains.append(model.expected_gain_)
        rows = model.suggest()
    low, high = model.accuracy_interval_
    assert low <= accuracy <= high and high - low < 0.15
    assert np.mean(misses[2:]) < 0.06 and model.unseen_share_ < 0.01
    assert gains[-1] < 0.01 < gains[0]


def test_the_summary_says_when_more_labels_would_add_little():
    assert on_gain(0.034, 1200) == (
        "Another 1,200 labels, chosen by --next, should add about 3 points of accuracy."
    )
    assert on_gain(0.009, 40).endswith("less than a point of accuracy, so you could stop here.")


def test_a_saved_model_keeps_its_expected_gain_and_loads_without_one(tmp_path):
    points, truth, _ = two_gaussians(100, 0)
    model = AutoClassifier().fit(points.X, np.where(np.arange(100) < 20, truth, -1))
    model.save(path := tmp_path / "model")
    assert load_model(path).expected_gain_ == model.expected_gain_ > 0
    del model.expected_gain_
    model.save(path)
    assert load_model(path).estimated_accuracy_ == model.estimated_accuracy_

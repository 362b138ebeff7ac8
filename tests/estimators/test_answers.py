"""Probabilities, class weights, novelty and suspect labels."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, special
from sklearn.datasets import load_digits
from sklearn.metrics import pairwise_distances, roc_auc_score
from sklearn.model_selection import cross_val_score

from lapweave import AutoClassifier, LabeledKFold, ManifoldClassifier, TransductiveClassifier
from lapweave._utils.errors import InputError
from lapweave.core.points import Points
from lapweave.estimators import advice
from lapweave.estimators.neighborhoods import neighbor_weights
from lapweave.estimators.novelty import FOLDS, _pagerank
from lapweave.selection.geometry import label_mass


def clusters(n, classes=3, d=10, gap=6.0, seed=0):
    truth = np.arange(n) % classes
    return np.random.default_rng(seed).normal(size=(n, d)) + gap * np.eye(d)[truth], truth


def first(count, truth):
    return np.where(np.arange(len(truth)) < count, truth, -1)


@pytest.fixture(scope="module")
def digits():
    X, truth = load_digits(return_X_y=True)
    return Points(X[:700]), truth[:700]


@pytest.mark.parametrize(
    "model",
    [TransductiveClassifier(), TransductiveClassifier(learner="poisson"), ManifoldClassifier()],
    ids=str,
)
def test_probabilities_agree_with_predictions_and_beat_a_guess(model):
    X, truth = clusters(120, gap=3)
    y = first(30, truth)
    for scoring, least in ("neg_log_loss", -np.log(3) / 1.5), ("roc_auc_ovr", 0.9):
        assert cross_val_score(model, X, y, cv=LabeledKFold(3), scoring=scoring).mean() > least
    P = model.fit(X, y).predict_proba(3 * X)
    assert np.allclose(P.sum(axis=1), 1) and (P > 0).all()
    assert np.array_equal(P.argmax(axis=1), model.predict(3 * X))


def test_balancing_finds_a_rare_class_and_the_estimates_follow():
    rng = np.random.default_rng(0)
    truth = (np.arange(800) % 10 == 0).astype(int)
    X, y = rng.normal(size=(800, 2)) + truth[:, None], first(200, truth)
    plain, balanced = (AutoClassifier(class_weight=w).fit(X, y) for w in (None, "balanced"))
    for model in plain, balanced:
        low, high = model.accuracy_interval_
        assert low < np.mean((model.transduction_ == truth)[200:]) < high
        assert np.array_equal(model.predict_proba(X).argmax(axis=1), model.predict(X))
    found = [model.transduction_[200::10].mean() for model in (plain, balanced)]
    assert found[1] > found[0] + 0.3
    assert balanced.estimated_recall_[1] == pytest.approx(found[1], abs=0.2)
    assert np.allclose(balanced.unweighted(balanced.predict_proba(X)), plain.predict_proba(X))


@pytest.mark.parametrize("weights", ["even", {"b": 0}, {"b": "1"}, {"c": 2}, [1, 2]], ids=str)
def test_bad_class_weights_are_refused(weights):
    with pytest.raises(InputError, match="class_weight"):
        AutoClassifier(class_weight=weights).fit([[0], [1], [8], [9]], ["a", None, None, "b"])


def test_novelty_finds_a_withheld_digit_better_than_distance(digits):
    points, truth = digits
    y = first(120, np.where(truth < 9, truth, -1))
    model = AutoClassifier().fit(points, y)
    distances = pairwise_distances(points.X[y < 0], points.X[y >= 0]).min(axis=1)
    ours, plain = (roc_auc_score(truth[y < 0] == 9, s) for s in (model.novelty_[y < 0], distances))
    assert ours > plain + 0.03
    assert (model.novelty_[y >= 0] == 0).all() and model.novelty_.max() <= 1


@pytest.mark.parametrize("d", [3, 300])
def test_only_new_rows_that_are_far_from_the_labeled_classes_are_novel(d):
    X, truth = clusters(250, d=d)
    model = pickle.loads(pickle.dumps(AutoClassifier().fit(X[:150], first(24, truth[:150]))))
    assert np.mean(model.novelty_ >= model.novelty_threshold_) < 0.03
    assert np.mean(model.novelty(X[150:]) >= model.novelty_threshold_) < 0.03
    assert np.mean(model.novelty(X[150:] - 25 * np.eye(d)[-1]) >= model.novelty_threshold_) > 0.9


def test_novelty_depends_on_neither_row_order_nor_scale():
    X, truth = clusters(90, d=40, gap=3)
    y, order = first(15, truth), np.random.default_rng(0).permutation(90)
    plain, varied = AutoClassifier().fit(X, y), AutoClassifier().fit(1e3 * X[order] + 7, y[order])
    assert varied.novelty_ == pytest.approx(plain.novelty_[order], abs=1e-3)
    assert varied.accuracy_interval_ == pytest.approx(plain.accuracy_interval_, abs=1e-3)


def test_a_graphs_community_without_labels_is_novel():
    rng, truth = np.random.default_rng(0), np.arange(240) % 3
    W = np.triu(rng.random((240, 240)) < np.where(truth[:, None] == truth, 0.15, 0.002), 1)
    y = first(45, np.where(truth < 2, truth, -1))
    model = AutoClassifier().fit(None, y, graph=1.0 * (W + W.T))
    assert roc_auc_score(truth == 2, model.novelty_) > 0.95


def test_label_mass_is_personalized_pagerank_without_the_nodes_own_label():
    W = np.triu(np.random.default_rng(0).random((12, 12)), 1)
    points = Points(None, sparse.csr_array(W + W.T))
    W = neighbor_weights(points).toarray()
    is_labeled = np.arange(12) < 4
    walk = 0.9 * W / W.sum(axis=1, keepdims=True)
    ends = 0.1 * np.linalg.inv(np.eye(12) - walk)
    sources = [is_labeled & (np.arange(12) != node) for node in range(12)]
    expected = [ends[node] @ source / source.mean() for node, source in enumerate(sources)]
    spread = partial(_pagerank(points), steps=30)
    assert label_mass(spread, is_labeled, FOLDS) == pytest.approx(expected, abs=1e-6)


def test_most_flipped_digits_are_suspected_and_few_others(digits):
    points, truth = digits
    y = first(300, truth)
    flipped = np.arange(3, 300, 17)
    y[flipped] = (y[flipped] + 1 + flipped % 9) % 10
    model = AutoClassifier().fit(points, y)
    found = advice.suspects(points, y, model.label_distributions_, model.held_out_distributions_)
    assert np.isin(flipped, list(found)).mean() > 0.6
    assert len(set(found) - set(flipped)) < 6


@pytest.mark.parametrize("share", [0.03, 0.25, 0.5])
@pytest.mark.parametrize("gap", [1, 2, 3])
def test_under_a_twentieth_of_an_overlapping_classs_correct_labels_are_suspected(share, gap):
    rng = np.random.default_rng(0)
    y = (rng.random(5000) < share).astype(int)
    x = rng.normal(size=5000) + gap * (y - 0.5)
    p = special.expit(gap * x + special.logit(share))
    P = np.column_stack([1 - p, p])
    suspected = y[list(advice.suspects(Points(x[:, None]), y, P, P))]
    assert (np.bincount(suspected, minlength=2) < 0.05 * np.bincount(y)).all()


def test_columns_corrects_a_kind_and_a_wrong_one_is_named():
    frame = pd.DataFrame({"zip": [10, 20, 30] * 10, "day": ["01/02/2024", "03/04/2024"] * 15})
    y = [0, 1, 0] * 10
    with pytest.raises(InputError, match=r"columns=\{'day': 'date-dmy'\} or 'date-mdy'"):
        TransductiveClassifier().fit(frame, y)
    model = TransductiveClassifier(columns={"zip": "category", "day": "date-dmy"}).fit(frame, y)
    assert "categories 'zip'; as dates 'day' (day first)" in model.encoder_.notes[0]
    for columns, cause in ({"zip": "categry"}, "'category'"), ({"zap": "id"}, "'zip'"):
        with pytest.raises(InputError, match=f"did you mean {cause}"):
            TransductiveClassifier(columns=columns).fit(frame, y)


def test_an_array_with_gaps_is_pointed_to_data_frames_which_fill_them():
    X, y = np.array([[0.0], [1], [np.nan], [8], [9], [10]]), [0, -1, -1, -1, -1, 1]
    with pytest.raises(InputError, match=r"row 2, column 0 .* pandas\.DataFrame"):
        TransductiveClassifier(k=1).fit(X, y)
    assert TransductiveClassifier(k=1).fit(pd.DataFrame(X), y).transduction_[2] == 1


def test_a_column_that_is_taken_for_an_earlier_prediction_is_named():
    frame = pd.DataFrame({"x": [0.5, 1, 8, 9], "predicted": [3, 1, 4, 1]})
    with pytest.warns(UserWarning, match="not used as features: 'predicted'"):
        TransductiveClassifier(k=1).fit(frame, [0, -1, -1, 1])

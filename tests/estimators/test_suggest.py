"""`suggest`, as a function and as a method of the estimators."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from lapweave import AutoClassifier, InputError, TransductiveClassifier, load_model, suggest

TRUTH = np.arange(90) // 30
X = np.random.default_rng(0).normal(size=(90, 2)) + 20 * TRUTH[:, None]
Y = np.where(np.isin(np.arange(90), [0, 1, 30, 31]), TRUTH, -1)
RINGS = np.kron(np.eye(3), np.roll(np.eye(30), 1, 0) + np.roll(np.eye(30), -1, 0))
INPUTS = {
    "array": (X, None),
    "sparse": (sparse.csr_array(X), None),
    "frame": (pd.DataFrame(X).assign(color=["red", "blue"] * 45).rename(columns=str), None),
    "graph": (None, RINGS),
    "both": (X, RINGS),
}


@pytest.mark.parametrize("kind", INPUTS)
def test_the_function_equals_the_method_and_finds_the_class_without_a_label(kind):
    features, graph = INPUTS[kind]
    rows = suggest(features, Y, 4, graph)
    assert rows.tolist() == AutoClassifier().fit(features, Y, graph).suggest(4).tolist()
    assert TRUTH[rows[0]] == 2


@pytest.mark.parametrize("kind", ["array", "sparse", "graph", "both"])
def test_it_starts_from_no_label_or_from_one_class(kind):
    features, graph = INPUTS[kind]
    rows = suggest(features, n=3, graph=graph)
    assert sorted(TRUTH[rows]) == [0, 1, 2]
    assert suggest(features, [None] * 90, 3, graph).tolist() == rows.tolist()
    assert sorted(TRUTH[suggest(features, ["a"] + [""] * 89, 2, graph)]) == [1, 2]


def test_pickling_class_weights_and_later_edits_of_the_input_change_no_suggestion():
    features, y = X.copy(), Y.copy()
    model = AutoClassifier(class_weight={0: 9}, warm_start=True).fit(features, y)
    features[:], y[:] = 0, 0
    for each in model, pickle.loads(pickle.dumps(model)):
        assert each.suggest().tolist() == suggest(X, Y).tolist()


def test_a_frames_notes_on_the_labeled_rows_are_no_features():
    frame = pd.DataFrame(X, columns=["a", "b"], index=np.arange(90)[::-1])
    noted = frame.assign(reason=np.array(["x", "y", None])[Y], is_done=Y >= 0)
    with pytest.warns(UserWarning, match="notes.*'reason', 'is_done'"):
        model = TransductiveClassifier().fit(noted, Y)
    assert np.array_equal(model.scores_, TransductiveClassifier().fit(frame, Y).scores_)
    assert np.array_equal(model.predict(noted), model.predict(frame))


def test_a_sparse_feature_or_one_that_few_unlabeled_rows_lack_is_kept():
    is_rare = np.isin(np.arange(90), [0, 1, 30, 31, 60, 61])
    frame = pd.DataFrame({"a": X[:, 0], "rare": np.where(is_rare, X[:, 1], np.nan)})
    for y in Y, np.where(np.arange(90) < 70, TRUTH, -1):
        assert TransductiveClassifier().fit(frame, y).encoder_.positions == (0, 1)


def test_it_takes_the_estimators_options_for_text():
    texts = [
        f"{('red apple', 'blue sea', 'dry sand')[group]} w{row}" for row, group in enumerate(TRUTH)
    ]
    rows = suggest(pd.DataFrame({"t": texts}), n=3, columns={"t": "text"}, encoder="tfidf")
    assert sorted(TRUTH[rows]) == [0, 1, 2]


def test_a_loaded_model_says_how_to_get_suggestions(tmp_path):
    TransductiveClassifier().fit(X, Y).save(tmp_path / "model")
    with pytest.raises(InputError, match=r"lapweave\.suggest"):
        load_model(tmp_path / "model").suggest()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": -1}, "whole number"),
        ({"y": 5}, "for each row, and is 5"),
        ({"n": 2.5}, "whole number"),
        ({"y": [-1] * 5}, "90 rows, 5 labels"),
        ({"acquisition": "varience"}, "variance"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        suggest(X, **arguments)

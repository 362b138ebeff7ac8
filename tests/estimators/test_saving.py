"""Saved models: they answer as before, hold only listed types, and survive any file."""

import datetime
import decimal
import enum
import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import blobs, hide
from scipy import sparse
from sklearn.exceptions import NotFittedError

import lapweave
from lapweave import AutoClassifier, ManifoldClassifier, TransductiveClassifier, load_model
from lapweave._utils.errors import InputError
from lapweave.core import registry
from lapweave.estimators.saving import catalog
from lapweave.estimators.saving.container import MANIFEST
from lapweave.estimators.saving.trees import field_names, flattened, rebuilt
from lapweave.methods.learners._auto import stages
from lapweave.numerics import arrays

pytestmark = pytest.mark.usefixtures("in_tmp")

X, TRUTH = blobs(60, d=40, spread=3)
Y, NEW = hide(TRUTH, 5), blobs(12, d=40, seed=1)[0]
LEARNERS = [
    name
    for name in registry.names()
    if (part := registry.find(name)).kind == "learner" and part.is_built_in
    if part.matrix != "unused"
]
OF_FITTED_ROWS = {
    *("transduction_", "scores_", "unreached_", "novelty_", "_fitted_to"),
    *("label_distributions_", "held_out_distributions_"),
}


def reloaded(model):
    model.save("model.lapweave")
    return load_model("model.lapweave")


def assert_same(model, new):
    loaded = reloaded(model)
    assert type(loaded) is type(model) and loaded.get_params() == model.get_params()
    assert vars(model).keys() - vars(loaded).keys() <= OF_FITTED_ROWS
    for method in "predict", "predict_proba", "decision_function", "novelty":
        if hasattr(model, method):
            expected = getattr(model, method)(new)
            np.testing.assert_array_equal(getattr(loaded, method)(new), expected, strict=True)
    return loaded


@pytest.mark.parametrize(
    "model",
    [
        *(TransductiveClassifier(learner=name) for name in LEARNERS),
        TransductiveClassifier("tcpa", regularizer_params={"metric": "cosine"}, k=np.int64(4)),
        ManifoldClassifier(None, kernel="linear"),
        ManifoldClassifier(landmarks=20),
        AutoClassifier(class_weight={1: 3.0}),
    ],
    ids=str,
)
def test_a_loaded_model_gives_the_very_same_answers(model):
    assert_same(model.fit(X, Y), NEW)


def test_so_does_one_on_a_precomputed_kernel_or_on_rows_that_are_all_alike():
    assert_same(ManifoldClassifier(None, kernel="precomputed").fit(X @ X.T, Y), NEW @ X.T)
    assert_same(AutoClassifier().fit(np.ones_like(X), Y), NEW)


def test_every_model_in_autos_portfolio_can_be_saved(monkeypatch):
    """The weights usually pick a few, so here each gets some."""
    stack = stages.stack

    def evenly(*arguments):
        weights, held_out = stack(*arguments)
        return np.full(weights.shape, 1 / weights.shape[1]), held_out

    monkeypatch.setattr(stages, "stack", evenly)
    model = AutoClassifier().fit(X, Y)
    assert len(model.weights_) > 10
    assert_same(model, NEW)


def test_sparse_rows_stay_sparse(monkeypatch):
    monkeypatch.setattr(arrays, "BLOCK_VALUES", 100)
    rows = sparse.random_array((60, 200), density=0.05, rng=0, format="csr")
    assert sparse.issparse(reloaded(TransductiveClassifier().fit(rows, Y))._extend.step.X)
    assert_same(AutoClassifier().fit(rows, Y), rows[:5] * 1.5)


def test_every_kind_of_column_is_encoded_as_before():
    frame = pd.DataFrame(
        {
            "id": [f"r{row}" for row in range(60)],
            "size": np.where(np.arange(60) % 7, X[:, 0], np.nan),
            "zip": TRUTH * 100,
            "is_old": X[:, 1] > 0,
            "day": pd.date_range("2020-01-01", periods=60, freq="23D"),
            "vector": list(X[:, 2:5]),
            "text": [f"this is note {'abc'[c]} about case {row}" for row, c in enumerate(TRUTH)],
        }
    )
    with pytest.warns(UserWarning, match="Taken for ids"):
        model = TransductiveClassifier(columns={"zip": "category"}, encoder="tfidf").fit(frame, Y)
    kinds = [column.kind for column in assert_same(model, frame[::-7]).encoder_.columns.columns]
    assert kinds == ["number", "category", "boolean", "date", "vector", "text"]


@pytest.mark.parametrize(
    "names",
    [
        np.array([7, 8, 9], np.uint8),
        np.array([0.0, 2.0, 5.0]),
        np.array([False, True, True]),
        np.array(["é", "=1", "007"], object),
        np.array(["a", "b", "c"], "T"),
        np.array([b"a", b"b", b"c"]),
        np.array(["2020", "2021", "2022"], "datetime64[D]"),
        np.array([datetime.date(2020, 1, day) for day in (1, 2, 3)]),
        np.array([decimal.Decimal(text) for text in ("1", "2", "30")]),
        pd.Series(pd.date_range("2020", periods=3, tz="Europe/Paris")),
        pd.Series(pd.period_range("2020", periods=3, freq="Q")),
        pd.Series(pd.cut([1, 5, 9], [0, 3, 6, 10])),
    ],
    ids=lambda names: str(names[0]),
)
def test_classes_keep_their_type(names):
    model = TransductiveClassifier().fit(X, names.take(TRUTH))
    assert list(map(type, assert_same(model, NEW).classes_)) == list(map(type, model.classes_))


def test_an_array_is_stored_once_and_saving_again_gives_the_same_bytes():
    found = {}
    tree = flattened([X, X.copy(), X[:, ::2], np.float32(0.1), np.nan], found)
    assert len(found) == 2
    back = rebuilt(json.loads(json.dumps(tree, allow_nan=False)), found)
    assert back[0] is back[1] and type(back[3]) is np.float32 and np.isnan(back[4])
    reloaded(AutoClassifier().fit(X, Y)).save("again")
    assert Path("again").read_bytes() == Path("model.lapweave").read_bytes()


def test_the_fields_of_saved_classes_change_only_with_the_formats_version():
    """A new class is added to the record. A changed one needs a new `VERSION` and a new record."""
    record = Path(__file__).with_name(f"saved_format_{catalog.VERSION}.json")
    fields = {name: field_names(catalog.named(name, catalog.CLASSES)) for name in catalog.CLASSES}
    assert fields == json.loads(record.read_text())
    for table in catalog.CLASSES, catalog.FUNCTIONS, catalog.ESTIMATORS:
        assert [catalog.name_of(catalog.named(name, table), table) for name in table] == list(table)


def test_what_cannot_be_saved_is_named_and_leaves_the_earlier_file(own_registry, in_tmp):
    @lapweave.learner("by_sign")
    def by_sign(graph, y):
        return lapweave.Fit(graph.X[:, :3], extend=lambda new: new[:, :3])

    Color = enum.IntEnum("Color", "red green blue")
    reloaded(TransductiveClassifier().fit(X, Y))
    before = Path("model.lapweave").read_bytes()
    for model, cause in [
        (TransductiveClassifier(learner="by_sign").fit(X, Y), "plugin's own `extend`"),
        (AutoClassifier(class_weight={Color.red: 2}).fit(X[:, :2], Y), "holds Color values"),
        (TransductiveClassifier().fit(None, Y, graph=np.ones((60, 60))), "without features"),
    ]:
        with pytest.raises(InputError, match=cause):
            model.save("model.lapweave")
    with pytest.raises(NotFittedError):
        AutoClassifier().save("model.lapweave")
    assert [path.read_bytes() for path in in_tmp.iterdir()] == [before]


@pytest.mark.parametrize("path", ["data.csv", "new/../data.csv", "."])
def test_only_a_model_is_replaced(path):
    Path("data.csv").write_text("mine")
    with pytest.raises(InputError, match="exists and is not a saved model"):
        TransductiveClassifier().fit(X, Y).save(path)
    assert Path("data.csv").read_text() == "mine"


@pytest.fixture
def saved():
    TransductiveClassifier().fit(X[:, :4], Y).save("model")
    return Path("model")


def rewrite(path, edit):
    """`edit` changes the manifest and the other files in place."""
    with zipfile.ZipFile(path) as packed:
        files = {name: packed.read(name) for name in packed.namelist()}
    manifest = json.loads(files.pop(MANIFEST))
    edit(manifest, files)
    with zipfile.ZipFile(path, "w") as packed:
        for name, content in {MANIFEST: json.dumps(manifest), **files}.items():
            packed.writestr(name, content)


def npy(array):
    np.save(content := io.BytesIO(), array)
    return content.getvalue()


def test_a_newer_a_foreign_and_a_truncated_file_are_told_apart(saved):
    Path("short").write_bytes(saved.read_bytes()[:-40])
    Path("pickled").write_bytes(pickle.dumps(TransductiveClassifier()))
    np.savez("arrays.npz", X=X)
    rewrite(saved, lambda manifest, _: manifest.update(format=catalog.VERSION + 1))
    causes = {"short": "cut short", "model": "Upgrade lapweave", "absent": "does not exist"}
    for name in "short", "pickled", "arrays.npz", "model", "absent":
        with pytest.raises(InputError, match=causes.get(name, "not a model that lapweave saved")):
            load_model(name)


def test_a_damaged_byte_gives_an_error_or_the_same_answers(saved, rng):
    content, expected = saved.read_bytes(), load_model(saved).predict_proba(NEW[:, :4])
    refused = 0
    for place in rng.integers(len(content), size=150):
        saved.write_bytes(content[:place] + bytes([content[place] ^ 0x5A]) + content[place + 1 :])
        try:
            np.testing.assert_array_equal(load_model(saved).predict_proba(NEW[:, :4]), expected)
        except InputError:
            refused += 1
    assert refused > 100


def array(name):
    return {"type": "array", "name": name}


def neighbor_mean(rows):
    fields = {"X": rows, "scores": array("scores"), "k": 1, "cosine": False}
    return {"type": "neighbor mean", "fields": fields}


def csr(indices, indptr):
    return {"type": "sparse", "parts": [array("ones"), array(indices), array(indptr), [2, 4]]}


@pytest.mark.parametrize(
    ("extend", "cause"),
    [
        ({"type": "function", "name": "os:system"}, "does not know"),
        ({"type": "lapweave.core.fit:Fit", "fields": {"scores": 0}}, "does not know"),
        ({"type": "shift", "fields": {"__class__": 0}}, "has the fields"),
        ({"type": "scalar", "dtype": "O", "value": 0}, "of the type object"),
        (array("absent"), "incomplete"),
        (neighbor_mean(array("wide")), "are sought among"),
        (neighbor_mean(array("huge")), "too large"),
        (neighbor_mean(csr("far", "pointers")), "must be < 4"),
        (neighbor_mean(csr("near", "backward")), "end before they start"),
        ({"type": "blend", "fields": {"terms": [], "classes": 10**12, "offset": 0}}, "the most is"),
        ({"type": "chain", "fields": {"steps": []}}, "do not match its classes"),
    ],
)
def test_a_file_can_neither_name_code_nor_reach_outside_its_arrays(saved, extend, cause):
    parts = {
        **{"wide": np.eye(2, 9000), "huge": 1e200 * np.eye(2, 4), "scores": np.eye(2, 3)},
        **{"ones": np.ones(2), "near": [0, 1], "far": [0, 10**6]},
        **{"pointers": [0, 1, 2], "backward": [0, 10**6, 0]},
    }

    def edit(manifest, files):
        manifest["model"]["attributes"]["_extend"] = extend
        files.update({name: npy(part) for name, part in parts.items()})

    rewrite(saved, edit)
    with pytest.raises(InputError, match=cause):
        load_model(saved)


def test_pickled_and_oversized_arrays_are_refused_unread(saved, monkeypatch):
    vast = npy(np.ones(10)).replace(b"(10,), }" + b" " * 12, b"(10000000000000,), }")
    for content, cause in (npy(np.array([{}])), "of the type object"), (vast, "of the shape"):
        rewrite(saved, lambda _, files, content=content: files.update(extra=content))
        with pytest.raises(InputError, match=cause):
            load_model(saved)
    monkeypatch.setattr("lapweave.estimators.saving.container.memory_limit", lambda: 1000)
    with pytest.raises(InputError, match="would unpack to"):
        load_model(saved)

"""Sentence encoders, on a tiny model that looks each word up in a table."""

import json
import os
import sqlite3
from pathlib import Path

import numpy as np
import pytest

from lapweave._utils.errors import InputError, MachineError
from lapweave.data import loading
from lapweave.data.sentences import embedding
from lapweave.data.spec import DEFAULT_ENCODER, DatasetSpec

onnx = pytest.importorskip("onnx")
pytestmark = pytest.mark.skipif(not embedding.is_installed(), reason="needs the `text` extra")
WORDS = ["?", "my", "card", "is", "lost", "late", "parcel"]
TABLE = np.random.default_rng(0).normal(size=(len(WORDS), 5)).astype(np.float32)
TEXTS = ["my card is lost", "late", "my parcel is late", "card"]


@pytest.fixture(autouse=True)
def cache(in_tmp, tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: folder / name)
    return folder


def tiny_model(table=TABLE, pooling="mean_tokens", layers=("Pooling", "Normalize"), max_tokens=8):
    make = onnx.helper
    graph = make.make_graph(
        [make.make_node("Gather", ["table", "input_ids"], ["states"])],
        "lookup",
        [make.make_tensor_value_info("input_ids", onnx.TensorProto.INT64, [None, None])],
        [make.make_tensor_value_info("states", onnx.TensorProto.FLOAT, [None, None, 5])],
        [onnx.numpy_helper.from_array(table, "table")],
    )
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    files = {
        "tokenizer.json": {
            "version": "1.0",
            "added_tokens": [],
            "pre_tokenizer": {"type": "Whitespace"},
            "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "?"},
        },
        "modules.json": [{"type": f"sentence_transformers.models.{layer}"} for layer in layers],
        "1_Pooling/config.json": {f"pooling_mode_{pooling}": True},
        "sentence_bert_config.json": {"max_seq_length": max_tokens},
    }
    Path("tiny/1_Pooling").mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        Path("tiny", name).write_text(json.dumps(content))
    model = make.make_model(graph, ir_version=8, opset_imports=[make.make_opsetid("", 13)])
    onnx.save(model, "tiny/model.onnx")
    return embedding.load_model("tiny")


def vectors_of(text):
    return TABLE[[WORDS.index(word) for word in text.split()]]


def unit_means(texts):
    means = np.array([vectors_of(text).mean(axis=0) for text in texts])
    return means / np.linalg.norm(means, axis=1, keepdims=True)


def load(**keys):
    Path("t.csv").write_text("text,label\n" + "".join(f"{t},{len(t) % 2}\n" for t in TEXTS))
    return loading.load(DatasetSpec(table="t.csv", **keys))


def test_pooling_and_normalization_follow_the_models_own_settings():
    np.testing.assert_allclose(embedding.embed(TEXTS, tiny_model()), unit_means(TEXTS), atol=1e-6)
    first = embedding.embed(TEXTS, tiny_model(pooling="cls_token", layers=["Pooling"]))
    np.testing.assert_array_equal(first, [vectors_of(text)[0] for text in TEXTS])
    with pytest.raises(InputError, match="has a Dense layer"):
        tiny_model(layers=["Pooling", "Dense"])


def test_the_runtimes_telemetry_is_switched_off(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    embedding.embed(TEXTS, tiny_model())
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_every_word_of_a_long_text_counts():
    text = "my card is lost " * 10 + "late parcel"
    np.testing.assert_allclose(embedding.embed([text], tiny_model()), unit_means([text]), atol=1e-6)


def test_only_new_texts_and_damaged_entries_are_computed_again(cache, monkeypatch):
    model, asked = tiny_model(), []
    embedding.embed(TEXTS[:3], model)
    compute = model.embed
    monkeypatch.setattr(model, "embed", lambda texts: asked.extend(texts) or compute(texts))
    embedding.embed(TEXTS, model)
    assert asked == TEXTS[3:]
    with sqlite3.connect(next(cache.rglob("*.sqlite"))) as database:
        database.execute("UPDATE embeddings SET vector = zeroblob(20) WHERE rowid = 1")
    database.close()
    np.testing.assert_allclose(embedding.embed(TEXTS, model), unit_means(TEXTS), atol=1e-6)
    assert len(asked) == 2


def test_a_ruined_cache_only_costs_time(cache):
    expected = embedding.embed(TEXTS, tiny_model())
    next(cache.rglob("*.sqlite")).write_bytes(b"not a database" * 100)
    with pytest.warns(UserWarning, match="cannot be kept"):
        np.testing.assert_array_equal(embedding.embed(TEXTS, tiny_model()), expected)


def test_a_column_of_text_is_its_embeddings_and_nothing_is_left_in_the_folder():
    tiny_model()
    data, encoder = load(encoder="tiny")
    np.testing.assert_allclose(data.X, unit_means(TEXTS), atol=1e-6)
    np.testing.assert_array_equal(encoder.load_new(Path("t.csv"))[1], data.X)
    assert "Described the text by tiny." in encoder.notes and "tiny" in encoder.spec.paths
    assert {path.name for path in Path().iterdir()} == {"t.csv", "tiny"}


def test_changed_weights_give_no_stale_embedding_and_do_not_fit_an_old_encoder():
    tiny_model()
    data, encoder = load(encoder="tiny")
    tiny_model(-TABLE)
    np.testing.assert_array_equal(load(encoder="tiny")[0].X, -data.X)
    with pytest.raises(InputError, match="has changed since the fit"):
        encoder.load_new(Path("t.csv"))


def test_without_the_extra_only_a_caller_without_a_default_gets_tfidf(monkeypatch):
    monkeypatch.setattr(embedding, "is_installed", lambda: False)
    _, encoder = load()
    assert "tf-idf" in encoder.notes[-1] and "`text` extra" in encoder.notes[-1]
    with pytest.raises(MachineError, match=r"needs the `text` extra.*set `encoder` to tfidf"):
        loading.load(encoder.spec, default_encoder=DEFAULT_ENCODER)


@pytest.mark.system
def test_the_default_encoder_puts_paraphrases_together_in_any_batch():
    model = embedding.load_model(DEFAULT_ENCODER)
    texts = ["I lost my card", "My debit card has gone missing", "I lost my way in the hills"]
    E = model.embed(texts)
    np.testing.assert_allclose(np.linalg.norm(E, axis=1), 1, rtol=1e-6)
    assert E.shape == (3, 384) and E[0] @ E[1] > E[0] @ E[2] + 0.2
    np.testing.assert_allclose(model.embed(["I lost my keys", *texts])[1:], E, atol=1e-6)
    # These numbers are what Sentence Transformers gives for the example on the model's card.
    example = model.embed(["This is an example sentence"])[0]
    np.testing.assert_allclose(example[:3], [0.0676569, 0.0634959, 0.0487131], atol=1e-6)

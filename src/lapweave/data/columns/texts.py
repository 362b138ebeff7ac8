"""Choosing the model for free text, and replacing the texts by its embeddings."""

from dataclasses import replace

import numpy as np

from lapweave._utils.errors import InputError
from lapweave.data.columns.column import Column, Parsed
from lapweave.data.sentences import embedding
from lapweave.data.spec import DEFAULT_ENCODER, TFIDF
from lapweave.numerics.arrays import Array

WITHOUT_THE_EXTRA = (
    "Described the text by tf-idf, which compares spelling only. With the `text` extra installed, "
    "a pretrained sentence encoder compares meaning, and usually needs far fewer labels."
)


def with_embeddings(parsed: Parsed, model: str | None = None) -> tuple[Parsed, list[str]]:
    """The values with each text embedded, and a note on the model. tf-idf is left to be fitted.

    A column that was embedded before keeps its model. Others get `model`, or the best installed.
    """
    if not any(column.kind == "text" for column in parsed.columns):
        return parsed, []
    chosen = model or (DEFAULT_ENCODER if embedding.is_installed() else TFIDF)
    note = (
        WITHOUT_THE_EXTRA if chosen == TFIDF and not model else f"Described the text by {chosen}."
    )
    results = [
        _embedded(column, values, column.model or chosen)
        if column.kind == "text"
        else (column, values)
        for column, values in zip(parsed.columns, parsed.values, strict=True)
    ]
    return Parsed(*zip(*results, strict=True)), [note]


def _embedded(column: Column, texts: Array, name: str) -> tuple[Column, Array]:
    if name == TFIDF:
        return replace(column, model=name), texts
    model = embedding.load_model(name)
    if column.digest not in ("", model.digest):
        raise InputError(f"the sentence encoder {name!r} has changed since the fit; fit again")
    vectors = embedding.embed(texts.tolist(), model).astype(float)
    vectors[texts == ""] = np.nan
    return replace(column, model=name, digest=model.digest, width=vectors.shape[1]), vectors

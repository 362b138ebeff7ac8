"""Sentences and their intents: the training part, then the test part."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from lapweave.data.catalog.download import pinned_files
from lapweave.data.catalog.entries import Entry
from lapweave.data.dataset import Items
from lapweave.data.io.columns import items_of
from lapweave.data.spec import DatasetSpec
from lapweave.data.table import Table

FEW_SHOT_PARTS = ("train_5", "train_10")


def read(folder: Path, entry: Entry) -> Items:
    files = pinned_files(entry, folder)

    def examples(part: str) -> list[tuple[str, str]]:
        sentences, labels = (
            files[f"{part}/{name}"].read_text(encoding="utf-8").removesuffix("\n").split("\n")
            for name in ("seq.in", "label")
        )
        return list(zip(sentences, labels, strict=True))

    train, test = examples("train"), examples("test")
    sentences, labels = zip(*train, *test, strict=True)
    table = Table(folder, ["text"], np.array(sentences, "T")[:, None])
    items = items_of(table, labels, DatasetSpec(table=str(folder), columns={"text": "text"}))
    row_of = {example: row for row, example in enumerate(train)}
    few_shots = [[row_of[example] for example in examples(part)] for part in FEW_SHOT_PARTS]
    ids = [f"train/{i}" for i in range(len(train))] + [f"test/{i}" for i in range(len(test))]
    official = {str(len(rows)): np.array([rows]) for rows in few_shots}
    return replace(items, ids=ids, official=official, test_rows=np.arange(len(train), len(ids)))

"""A second round of labeling through the command, against the first, which starts with no cache."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from huggingface_hub.constants import HF_HOME

from cases.measuring import measure, report
from lapweave.data.catalog.entries import entry
from lapweave.data.catalog.reading import catalog_items

SENTENCES, QUESTIONS = 10_000, 77

items = catalog_items(entry("banking77"), Path("data"))
rows = np.random.default_rng(0).permutation(len(items.labels))[:SENTENCES]
(texts,) = items.content.values
table = pd.DataFrame({"text": texts[rows], "truth": np.array(items.labels)[rows]})
table = table.rename_axis("id").reset_index()


def a_round(folder, source):
    command = [sys.executable, "-m", "lapweave", "predict", source, "--label", "intent"]
    command += ["--output", "labeled.csv", "--next", str(QUESTIONS)]
    # The sentence encoder stays where it is, so that no round downloads it.
    variables = os.environ | {"XDG_CACHE_HOME": folder, "HF_HOME": HF_HOME}
    return subprocess.run(command, cwd=folder, env=variables, check=True, capture_output=True)


def answer(path):
    """As in a spreadsheet: sort the questions to the top, and fill them in."""
    out = pd.read_csv(path, dtype={"intent": object}).sort_values("label_next")
    asked = out["label_next"].notna()
    out.loc[asked, "intent"] = table["truth"].to_numpy()[out["id"][asked]]
    out.to_csv(path, index=False)


def two_rounds(size, labeled):
    with TemporaryDirectory() as folder:
        some = table[:size].assign(intent=table["truth"][:labeled]).drop(columns="truth")
        some.to_csv(Path(folder, "sentences.csv"), index=False)
        first = measure(lambda: a_round(folder, "sentences.csv"))[1]
        answer(Path(folder, "labeled.csv"))
        second = measure(lambda: a_round(folder, "labeled.csv"))[1]
    return replace(first, peak=0), replace(second, peak=0)


two_rounds(500, QUESTIONS)  # which fetches the encoder, and compiles
for labeled in QUESTIONS, 0:
    first, second = two_rounds(SENTENCES, labeled)
    work = f"a second round on {SENTENCES:,} sentences"
    report(work, f"the first, from {labeled} labels", "≤ 0.2", second, first)

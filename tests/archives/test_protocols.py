"""The protocols in combination, from a config to its page, its archive and their verification."""

import re
from pathlib import Path

from project import small_config, summarize_here, write_table

from lapweave.archives.packing import pack
from lapweave.archives.verification import verify
from lapweave.report.page import page, read_derived
from lapweave.report.results import Results

PLUGIN = """
import numpy as np
from lapweave import NotApplicable, learner, metric

@metric("cost", higher_is_better=False)
def cost(truth, predicted, *, miss: float = 1.0):
    return np.mean((truth != predicted) * np.where(truth == "c0", miss, 1))

@learner("choosy", matrix="unused")
def choosy(graph, y):
    raise NotApplicable("it is for images")
"""
ACTIVE = {
    "datasets": ["own"],
    "methods": ["lap"],
    "repeats": 2,
    "train": "70%",
    "set": {"label_noise": "20%"},
    "tune": {"k": [4, 6]},
    "time_limit": 60,
    "active": {"acquisitions": ["uncertainty"], "start": {"c0": 1, "others": 0}, "rounds": 2},
}


def test_combined_protocols_are_reported_archived_and_verified(in_tmp, own_registry):
    write_table("own.csv")
    Path("plugin.py").write_text(PLUGIN)
    beats = {"method": "knn", "beats": ["lap", "choosy"]}
    config = small_config(
        methods=["lap", "knn", "choosy"],
        metrics=["cost", "accuracy"],
        metric_options={"cost": {"miss": 3}},
        sweep={},
        joint={"k": [4, 6], "label_noise": [0, "30%"]},
        set={"labeled": {"c0": 1, "others": 3}},
        tables=[{"name": "main"}],
        claims=[beats, beats | {"metric": "accuracy"}],
    )
    config["experiments"]["asking"] = ACTIVE
    summarize_here(config | {"plugins": ["plugin.py"], "names": {"lap": "$L_2$ & 100%"}})

    results = Results.read(folder := Path("results/e"))
    html = page(results, read_derived(results, folder), folder / "figures")
    assert len(re.findall("</span>: knn beats lap, choosy", html)) == 2 and "(by accuracy)" in html

    pack(Path("a.zip"), None, with_data=True, force=False)
    found = verify(Path("a.zip"), {}, quick=False, tolerance=0, allow_code=True, cores=1)
    assert (found.problems, found.cells) == ([], 3 * 4 * 3 + 3 * 2)

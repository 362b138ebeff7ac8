"""The summary of the study that compares `auto` with its peers."""

import runpy

import pandas as pd
import pytest
from project import ROOT


def test_the_best_peer_has_the_best_mean_of_those_that_neither_failed_nor_saw_labels(tmp_path):
    accuracies = {
        ("auto", "", ""): [0.7, 0.9],
        ("uneven", "", ""): [0.99, 0.5],
        ("viewed", "leading", ""): [0.9, 0.9],
        ("viewed", "whitened", ""): [0.6, 0.95],
        ("oracle", "", "true class sizes"): [1, 1],
        ("failing", "", ""): [1, None],
    }
    rows = [
        ("digits", 3, *names, score, "ok" if score else "failed")
        for names, scores in accuracies.items()
        for score in scores
    ]
    columns = ["dataset", "labeled", "method", "value", "marks", "accuracy", "status"]
    (tmp_path / "design-images").mkdir()
    pd.DataFrame(rows, columns=columns).to_csv(tmp_path / "design-images/scores.csv", index=False)
    script = runpy.run_path(str(ROOT / "benchmarks/yardstick.py"))
    errors = script["mean_errors"](script["read_scores"](tmp_path))
    (case,) = script["against_best_peer"](errors).itertuples()
    assert (case.peer, case.behind, case.ratio) == ("viewed (leading)", 10, pytest.approx(2))

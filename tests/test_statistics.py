import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lapweave.report.claims import verdicts
from lapweave.report.comparisons import contests, rank_table
from lapweave.report.figures.style import looks_of
from lapweave.report.latex import latex
from lapweave.report.results import Results
from lapweave.report.statistics import critical_difference, estimate, holm
from lapweave.report.tables import legend, tables

CURVES = {"good": [0.8, 0.9, 0.85], "twin": [0.8, 0.9, 0.85], "flat": [0.7, 0.7, 0.7]}


def results_of(claims=(), datasets=("d",), held_out=0):
    """Splits differ far more than methods do, so only a paired test tells the methods apart."""
    rng = np.random.default_rng(0)
    luck = np.linspace(-0.1, 0.1, 10)
    rows = [
        (
            dataset,
            method,
            "k",
            str(k),
            "5",
            repeat,
            mean + luck[repeat] + rng.normal(0, 0.002),
            "ok",
            "",
        )
        for dataset in datasets
        for method, curve in CURVES.items()
        for k, mean in enumerate(curve, 1)
        for repeat in range(10)
    ]
    columns = [
        "dataset",
        "method",
        "sweep",
        "value",
        "labeled",
        "repeat",
        "accuracy",
        "status",
        "marks",
    ]
    manifest = {
        "experiment": "e",
        "metrics": ["accuracy"],
        "config": {"experiments": {"e": {"claims": claims}}},
        "datasets": {name: {"held_out": held_out} for name in datasets},
    }
    return Results(pd.DataFrame(rows, columns=columns), manifest, pd.DataFrame())


def test_intervals_and_tests_are_students(rng):
    a, b = rng.normal(size=(2, 12))
    ours, theirs = estimate(a - b), stats.ttest_rel(a, b)
    assert (ours.p, ours.low, ours.high) == pytest.approx(
        (theirs.pvalue, *theirs.confidence_interval())
    )


def test_overlapping_test_sets_widen_the_interval_as_nadeau_and_bengio_say(rng):
    samples, overlap = rng.normal(size=5), results_of(held_out=0.1).overlap("d")
    plain, corrected = estimate(samples), estimate(samples, overlap)
    assert (corrected.high - corrected.low) / (plain.high - plain.low) == pytest.approx(
        np.sqrt(1 + 5 / 9)
    )


def test_holm_steps_down_and_skips_what_could_not_be_tested():
    np.testing.assert_allclose(
        holm(np.array([0.04, np.nan, 0.01, 0.03, 0.9])), [0.09, np.nan, 0.04, 0.09, 0.9]
    )


def test_ranks_follow_friedman_and_nemenyi():
    assert critical_difference(4, 14) == pytest.approx(2.569 * np.sqrt(20 / 84), abs=1e-3)
    results = results_of(datasets="abcde")
    means, table = results.scores.pivot_table("accuracy", "dataset", "method"), rank_table(results)
    assert table.set_index("method")["mean_rank"]["flat"] == 3
    assert table["friedman_p"].iloc[0] == pytest.approx(
        stats.friedmanchisquare(*means.T.to_numpy()).pvalue
    )


def test_the_best_method_and_those_not_told_from_it_are_bold():
    results = results_of()
    (table,) = tables(results, list(contests(results)))
    assert table.header == ["flat", "good", "twin"]
    assert [entry.bold for entry in table.rows[0][1]] == [False, True, True]


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ({"beats": ["flat"]}, "holds"),
        ({"beats": ["flat", "twin"]}, "undecided"),
        ({"method": ["flat"], "beats": ["good"]}, "fails"),
        ({"beats": ["good"]}, "fails"),
        ({"alike": ["twin"]}, "holds"),
        ({"alike": ["flat"]}, "fails"),
        ({"method": ["flat"], "steadier_than": ["good"]}, "holds"),
        ({"steadier_than": ["flat"]}, "fails"),
        ({"steady": True}, "fails"),
        ({"method": ["flat"], "steady": True}, "holds"),
        ({"trend": "rising"}, "holds"),
        ({"trend": "rising", "within": [2, 3]}, "fails"),
        ({"trend": "falling", "beats": ["flat"]}, "fails"),
        ({"peaks_at": 2}, "holds"),
        ({"peaks_at": 3}, "fails"),
        ({"above": 0.5}, "holds"),
        ({"below": 0.5}, "fails"),
        ({"beats": ["flat"], "within": [7, 9]}, "undecided"),
    ],
)
def test_claims_get_the_verdicts_that_the_scores_support(claim, verdict):
    assert set(verdicts(results_of([{"method": ["good"], "over": "k"} | claim]))["verdict"]) == {
        verdict
    }


def test_a_verdict_gives_its_effect_and_interval():
    (row,) = verdicts(results_of([{"method": ["good"], "beats": ["flat"]}])).itertuples()
    assert 0.145 < row.low < row.effect < row.high < 0.155


def test_each_method_has_a_look_of_its_own():
    looks = looks_of([f"method{i}" for i in range(40)] + ["tcpa"])
    assert len(set(looks.values())) == 41 and looks["tcpa"] == looks_of(["tcpa"])["tcpa"]


@pytest.mark.system
def test_the_table_compiles_with_odd_names(tmp_path):
    names = ["my_data 5%", "<b>x</b>", r"[\input{x}] & #$^~*"]
    results = results_of(datasets=names)
    (tmp_path / "table.tex").write_text(
        latex(tables(results, list(contests(results))), legend(results))
    )
    (tmp_path / "main.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{table}\end{document}"
    )
    subprocess.run(
        ["pdflatex", "-halt-on-error", "main"], cwd=tmp_path, check=True, capture_output=True
    )
    text = subprocess.run(
        ["pdftotext", "main.pdf", "-"], cwd=tmp_path, capture_output=True, text=True
    ).stdout
    assert "<b>x</b>" in text and "data 5%" in text

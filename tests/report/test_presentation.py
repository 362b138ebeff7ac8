"""Tables, figures and the finding, from scores that are made up here."""

import re
import subprocess
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from lapweave.config.figures import Figure
from lapweave.config.presentation import Table
from lapweave.config.schema import Config
from lapweave.report.comparisons import compare_methods
from lapweave.report.display import Display
from lapweave.report.figures.drawing import KINDS
from lapweave.report.figures.figure_data import FigureData
from lapweave.report.figures.panels import unclutter
from lapweave.report.figures.style import method_styles
from lapweave.report.finding import finding
from lapweave.report.html_tables import html_tables
from lapweave.report.latex import latex
from lapweave.report.layout import blocks, grid
from lapweave.report.manifest import CurveFiles, DatasetRecord, Manifest
from lapweave.report.results import CELL, Results
from lapweave.report.tables import score_tables
from lapweave.report.typesetting import as_plain

LUCK = np.linspace(-0.01, 0.01, 8)  # of each split, for all methods alike
NOISE = np.tile([-1, 1], 4)


def results_of(scores, datasets="d", sweep="k", values="5", labeled="5", metric="accuracy", **top):
    """Each method has its scores, by split, in every setting. A text is each cell's status."""
    rows = [
        (dataset, method, sweep, value, amount, repeat, 0, "", 0, *outcome)
        for dataset in datasets
        for method, own in scores.items()
        for value in values
        for amount in labeled
        for repeat, outcome in enumerate(_outcomes(own(value) if callable(own) else own))
    ]
    columns = [*CELL, "n_labeled", "marks", "unreached", metric, "status"]
    record = DatasetRecord.model_construct(held_out=0)
    manifest = Manifest.model_construct(
        experiment="e",
        metrics=[metric],
        config=Config(experiments={"e": {"datasets": list(datasets)}}, **top),
        datasets=dict.fromkeys(datasets, record),
        order={"methods": list(scores), "datasets": list(datasets)},
    )
    return Results(pd.DataFrame(rows, columns=columns), manifest, pd.DataFrame())


def _outcomes(scores):
    if isinstance(scores, str):
        return [(np.nan, scores)] * len(LUCK)
    return [(score, "failed: x" if np.isnan(score) else "ok") for score in scores + LUCK]


def table_of(results, **spec):
    (table,) = score_tables(results, Table(name="t", **spec))
    return table


def marked(results, **spec):
    entries = table_of(results, **spec).settings[0].entries
    return [f"[{e.text}]{e.mark}" if e.bold else e.text + e.mark for e in entries]


def texts(rows):
    return [[as_plain(entry.text) for entry in row] for row in rows]


def drawn(results, kind, **spec):
    return KINDS[kind](FigureData(results, Figure(kind=kind, **spec), None))


def ticks(ax):
    return [label.get_text() for label in ax.get_xticklabels() if label.get_visible()]


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ({"a": 0.97, "b": 0.965, "c": 0.9}, ["[97.0]†", "96.5", "90.0"]),
        # The lower of the others is too noisy to be told from the best, and the higher is not.
        ({"a": 0.97, "b": 0.965, "c": 0.959 + 0.03 * NOISE}, ["[97.0]", "96.5", "95.9"]),
        ({"a": 0.9999, "b": 0.9996}, ["[100.0]", "[100.0]"]),
        ({"a": 0.8, "b": np.where(NOISE > 0, 0.9, np.nan)}, ["[80.0]", "90.1*"]),
        ({"a": 0.8, "b": 0.7, "c": "failed: x"}, ["[80.0]†", "70.0", "failed"]),
        ({"a": 0.8, "b": "skipped: x", "c": "timed out: 1 s"}, ["80.0", "n/a", "timed out"]),
    ],
)
def test_bold_follows_the_printed_means_and_a_dagger_the_tests(scores, expected):
    assert marked(results_of(scores)) == expected


def test_no_plain_mean_ever_prints_as_high_as_a_bold_one(rng):
    results = results_of(
        {name: lambda _: rng.normal(0.9, rng.uniform(0, 0.003), 8) for name in "abcd"},
        values=list(map(str, range(60))),
    )
    for setting in table_of(results).settings:
        top = max(float(entry.text) for entry in setting.entries)
        assert all(entry.bold == (float(entry.text) == top) for entry in setting.entries)


def test_a_table_shows_any_metric_with_its_direction_unit_and_deviation():
    results = results_of({"a": 0.9, "b": 0.8})
    results.scores["log_loss"] = 2 * results.scores["accuracy"]
    assert marked(results, metric="log_loss") == ["1.800", "[1.600]†"]
    table = table_of(results, digits=2)
    assert table.settings[0].entries[0].deviation == f"{100 * LUCK.std(ddof=1):.2f}"
    assert table.title == "Accuracy (%), with k = 5 and 5 labels per class"
    assert "±" in table.legend and "±" not in table_of(results, deviation=False).legend


def test_a_table_of_probabilities_says_whose_are_calibrated():
    results = results_of({"a": 0.9, "b": 0.8})
    results.scores["probabilities"] = results.scores["method"].map({"a": "own", "b": "calibrated"})
    results.scores["log_loss"] = results.scores["accuracy"]
    assert "probabilities of b come from" in table_of(results, metric="log_loss").legend
    assert "probabilities" not in table_of(results).legend
    assert "probabilities" not in table_of(results, metric="n_labeled").legend


def test_a_table_follows_the_configs_order_and_names_or_its_own_selection():
    names = {"z": "$L_p$", "y": "Why", "k": "neighbors"}
    results = results_of({"z": 0.7, "a": 0.9, "m": 0.8}, "yx", values=["10", "5"], names=names)
    shown = grid(table_of(results))
    assert texts(shown.header) == [["", "Why", "x"], ["neighbors", "5", "10", "5", "10"]]
    assert [row[0] for row in texts(*shown.groups)] == ["L_p", "a", "m"]
    chosen = {"methods": ["m", "z"], "datasets": ["x", "y"], "values": 5}
    shown = grid(table_of(results, rows="settings", **chosen))
    assert texts([*shown.header, *shown.groups[0]]) == [
        ["", "m", "L_p"],
        ["x", "80.0", "70.0"],
        ["Why", "80.0", "70.0"],
    ]
    assert shown.groups[0][0][1].bold  # the best of those that are shown


def test_a_renamed_and_highlighted_method_keeps_its_marks():
    results = results_of({"a": 0.9, "b": 0.8}, names={"b": "Ours"}, highlight="b")
    results.scores.loc[results.scores["method"] == "b", "marks"] = "oracle"
    assert "\\midrule\n\\textbf{Ours (oracle)} & 80.0" in latex([table_of(results)])
    assert "data-highlighted>Ours (oracle)</td>" in html_tables(results)
    figure = drawn(results, "curves")
    rival, ours = figure.axes[0].lines
    assert ours.get_linewidth() > 1.5 * rival.get_linewidth() and ours.zorder > rival.zorder
    assert figure.legends[0].texts[1].get_text() == "Ours (oracle)"


def test_a_wide_table_continues_below_and_keeps_its_datasets_whole():
    table = table_of(results_of({"a": 0.9, "b": 0.8}, "wxyz", values="123"), rows="methods")
    assert [texts(block.header)[0] for block in blocks(table)] == [["", "w", "x"], ["", "y", "z"]]


def test_a_table_is_not_cut_between_methods_unless_they_were_asked_for_as_columns():
    table = table_of(results_of(dict.fromkeys("abcdefghijkl", 0.9), "wxyz", values="1234"))
    assert {len(block.groups[0]) for block in blocks(table)} == {12}


@pytest.mark.parametrize(
    ("values", "names"),
    [
        (["1e-05", "1", "100"], ["10^−5", "10^0", "10^2"]),
        (["4.5399929762e-05", "2.718281828", "22026.5"], ["4.54×10^−5", "2.72", "22000"]),
        (["1.0001", "1.0002", "12345"], ["1.0001", "1.0002", "12345"]),
        (["0", "10%", "inf", "heat"], ["0", "10%", "inf", "heat"]),
    ],
)
def test_values_get_short_names_that_differ(values, names):
    assert list(map(as_plain, Display(results_of({"a": 1})).values(values).values())) == names


@pytest.mark.parametrize(
    ("values", "places", "scale"),
    [
        (["1", "3", "5", "10", "20"], [1, 3, 5, 10, 20], "linear"),
        (["1", "2", "8", "64"], [1, 2, 8, 64], "log"),
        (["0", "0.01", "0.1", "1"], [0, 1, 2, 3], "linear"),
        (["0", "10%", "40%"], [0, 10, 40], "linear"),
        (["binary", "heat"], [0, 1], "linear"),
    ],
)
def test_ticks_stand_at_the_swept_values(values, places, scale):
    (ax,) = drawn(results_of({"a": 0.9}, values=values), "curves").axes
    assert ax.get_xticks().tolist() == ax.lines[0].get_xdata().tolist() == places
    assert ticks(ax) == [value.removesuffix("%") for value in values] and ax.get_xscale() == scale


def test_crowded_ticks_keep_only_labels_that_do_not_touch():
    figure = drawn(results_of({"a": 0.9}, values=list(map(str, range(100, 140)))), "curves")
    unclutter(figure)
    boxes = [label.get_window_extent() for label in figure.axes[0].get_xticklabels()]
    assert len(boxes) > 3 and all(a.x1 < b.x0 for a, b in pairwise(boxes))


def test_each_dataset_keeps_its_panels_to_its_own_row():
    figure = drawn(results_of({"a": 0.9}, "zyx", labeled="15"), "curves")
    places = [(ax.get_title()[0], ax.get_subplotspec().rowspan.start) for ax in figure.axes]
    assert places == [("z", 0), ("z", 0), ("y", 1), ("y", 1), ("x", 2), ("x", 2)]


def test_a_heat_map_has_each_mean_at_its_two_values_and_the_best_in_bold():
    values = [f"{k} x {t}" for k in (10, 2) for t in (1, 3, 5)]
    loss = {"a": lambda value: np.prod(list(map(int, value.split(" x "))))}
    ax, _ = drawn(results_of(loss, sweep="k x t", values=values, metric="log_loss"), "heatmap").axes
    np.testing.assert_allclose(ax.images[0].get_array(), [[2, 6, 10], [10, 30, 50]])
    assert (ax.get_ylabel(), ax.get_xlabel(), ticks(ax)) == ("k", "t", ["1", "3", "5"])
    assert [text.get_text() for text in ax.texts if text.get_weight() == "bold"] == ["2.000"]


def test_the_time_of_a_run_is_that_of_one_matrix_and_one_fit():
    results = results_of({"a": 0.9, "b": 0.8}, values="12")
    columns = ["dataset", "method", "sweep", "cells", "matrices", "matrix_seconds", "fit_seconds"]
    timing = [("d", "a", "k", 16, 2, 6, 8), ("d", "b", "none", 8, 0, 0, 2)]
    results.timing = pd.DataFrame(timing, columns=columns)
    points = [line.get_xydata()[0] for line in drawn(results, "time").axes[0].lines]
    np.testing.assert_allclose(points, [[3.5, 90], [0.25, 80]])


def test_active_learning_is_shown_by_the_labels_spent():
    scores = {"lap/random": 0.8, "lap/mine": 0.9}
    results = results_of(scores, sweep="round", values="12", labeled="0", names={"mine": "Ours"})
    results.experiment.active = True
    results.scores["n_labeled"] = 10 * results.scores["value"].astype(int)
    assert drawn(results, "curves").axes[0].lines[0].get_xdata().tolist() == [10, 20]
    shown = grid(table_of(results))
    assert texts(shown.header)[1] == ["labels spent", "10", "20"]
    assert texts(*shown.groups)[1][0] == "lap / Ours"


def test_the_labels_spent_pass_over_a_failed_method_and_end_with_the_pool():
    scores = {"lap/random": 0.8, "lap/mine": lambda value: 0.9 if value == "1" else "failed: x"}
    results = results_of(scores, sweep="round", values="123", labeled="0")
    results.experiment.active = True
    is_later = (results.scores["value"] > "1") & (results.scores["status"] == "ok")
    results.scores["n_labeled"] = np.where(is_later, 18, 10)
    assert drawn(results, "curves").axes[0].lines[0].get_xdata().tolist() == [10, 18]
    table = table_of(results, methods="lap/mine")
    assert [setting.labels[1] for setting in table.settings] == ["10", "18"]
    assert table_of(results, values=3).title.endswith("labels spent = 18")


def test_a_skipped_method_gets_no_confusion_matrix():
    results = results_of({"a": 0.9, "b": 0.8}, datasets="de")
    is_absent = (results.scores["method"] == "b") & (results.scores["dataset"] == "e")
    results.scores.loc[is_absent, "status"] = "skipped: x"
    results.manifest.curves = [
        CurveFiles(dataset=name, method="", sweep="", file="", features="", splits="")
        for name in "de"
    ]
    data = FigureData(results, Figure(kind="confusion"), lambda *_: [np.arange(2), ["x", "y"]])
    titles = [ax.get_title().partition("\n")[0] for ax in KINDS["confusion"](data).axes[:-1]]
    assert titles == ["a on d", "b on d", "a on e"]


def test_the_finding_tells_each_kind_of_trouble_once():
    results = results_of({"a": 0.9, "b": 0.8, "c": 0.7, "s": "skipped: x"}, metric="log_loss")
    results.scores.loc[[0, 8, 16, 17], "unreached"] = [7, 7, 40, 1]
    assert finding(results, compare_methods(results)) == [
        "On d, c is best (log loss 0.700). No label reached some points (up to 40 in a cell), "
        "which count as wrong, in 1 of 8 cells of each of a and b; 2 of 8 cells of c. "
        "Skipped as not applicable: s."
    ]


def test_the_finding_names_all_methods_that_share_every_best_mean():
    results = results_of({"a": 0.9, "b": 0.9, "c": 0.7}, values="12")
    (sentence,) = finding(results, compare_methods(results))
    assert "a and b share the best mean in all 2 settings" in sentence


def test_the_finding_of_an_ablation_is_its_best_setting():
    results = results_of({"a": lambda k: {"1": 0.7, "2": 0.9, "3": 0.8}[k]}, values="123")
    assert finding(results, compare_methods(results)) == [
        "On d, a does best with k = 2, 5 labels per class (accuracy 90.0%)."
    ]


def test_each_method_has_a_style_of_its_own():
    styles = method_styles([f"method{i}" for i in range(40)] + ["tcpa"])
    assert len({tuple(style.values()) for style in styles.values()}) == 41
    assert styles["tcpa"] == method_styles(["tcpa"])["tcpa"]


@pytest.mark.system
@pytest.mark.parametrize("packages", ["booktabs", "booktabs,graphicx"])
def test_large_tables_with_odd_names_compile_and_fit_the_page(tmp_path, packages):
    datasets = ["my_data 5%", "<b>x</b>", r"[\input{x}] & #$^~*", "α ≤ 1"]
    scores = {f"method number {i}": 0.9 - i / 50 + i * NOISE / 50 for i in range(12)}
    results = results_of(scores, datasets, values=list(map(str, range(15))))
    tables = [table_of(results, rows=rows) for rows in ("methods", "settings")]
    (tmp_path / "table.tex").write_text(latex(tables))
    (tmp_path / "main.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{{packages}}}"
        r"\begin{document}\input{table}\end{document}"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "main"], cwd=tmp_path, check=True)
    text = subprocess.check_output(["pdftotext", "main.pdf", "-"], cwd=tmp_path, text=True)
    assert "<b>x</b>" in text and "data 5%" in text
    # Without graphicx, the tables fit a page with margins of an inch, which is 124 points wider.
    excess = re.findall(r"Overfull .*?\(([\d.]+)pt", (tmp_path / "main.log").read_text("latin1"))
    assert max(map(float, excess), default=0) <= (0 if "graphicx" in packages else 124)

"""The finding and a small table of scores as plain text, which a run shows when it ends."""

import textwrap
from collections.abc import Iterator

from lapweave.report.comparisons import Comparison
from lapweave.report.finding import finding
from lapweave.report.results import Results, on_shared_splits
from lapweave.selection.metrics import METRIC_NAMES

WIDTH = 100


def overview(results: Results, comparisons: list[Comparison]) -> str:
    """The last line counts the cells that went wrong. A run shows it even if it cuts the rest."""
    paragraphs = [textwrap.fill(paragraph, WIDTH) for paragraph in finding(results, comparisons)]
    return "\n".join([*paragraphs, "", *_table(results), "", "; ".join(_counts(results)), ""])


def _counts(results: Results) -> Iterator[str]:
    scores = results.scores
    causes = scores.loc[scores["status"] != "ok", "status"]
    yield f"{len(causes)} of {len(scores)} cells failed"
    if len(causes):
        first = " ".join(causes.iloc[0].splitlines())
        yield f"the first {first}; the `status` column of scores.csv has all"
    if unreached := (scores["unreached"] > 0).sum():
        yield f"{unreached} have points that no label reaches, which count as wrong"
    if "untuned" in scores and (untuned := scores["untuned"].count()):
        yield f"{untuned} have too few labels or classes to tune on, and use the grid's middle"


def _table(results: Results) -> list[str]:
    rows = on_shared_splits(results.aligned)
    place = ["method", "dataset"]
    if rows.empty:
        return []
    groups = rows.groupby(place)[results.metric]
    # A mean over fewer cells than the other methods' would not be comparable with theirs.
    counts = groups.count()
    is_whole = counts == counts.groupby("dataset").transform("max")
    means = (100 * groups.mean()).where(is_whole).reset_index()
    table = means.pivot_table(results.metric, *place, dropna=False).rename(index=results.names)
    text = table.rename_axis(index=None, columns=None).to_string(
        float_format="{:.1f}".format, na_rep="-", line_width=WIDTH
    )
    title = f"Mean {METRIC_NAMES[results.metric]} in percent, over all settings and splits"
    note = " (- for a method that lacks some)" if table.isna().any(axis=None) else ""
    return [f"{title}{note}:", *text.splitlines()]

"""The finding and a small table of scores as plain text, which a run shows when it ends."""

import textwrap
from collections.abc import Iterator

from lapweave.report.comparisons import Comparison
from lapweave.report.display import Display
from lapweave.report.finding import finding
from lapweave.report.marking import printed
from lapweave.report.results import Results, is_failed, is_skipped, on_shared_splits
from lapweave.report.typesetting import as_plain

WIDTH = 100


def overview(results: Results, comparisons: list[Comparison]) -> str:
    """The last line counts the cells that went wrong. A run shows it even if it cuts the rest."""
    paragraphs = [textwrap.fill(as_plain(text), WIDTH) for text in finding(results, comparisons)]
    return "\n".join([*paragraphs, "", *_table(results), "", "; ".join(_counts(results)), ""])


def _counts(results: Results) -> Iterator[str]:
    scores = results.scores
    causes = scores.loc[is_failed(scores), "status"]
    yield f"{len(causes)} of {len(scores)} cells failed"
    if len(causes):
        first = " ".join(causes.iloc[0].splitlines())
        yield f"the first {first}; the `status` column of scores.csv has all"
    if skipped := is_skipped(scores).sum():
        yield f"{skipped} were skipped, as their method does not apply"
    if unreached := (scores["unreached"] > 0).sum():
        yield f"{unreached} have points that no label reaches, which count as wrong"
    if "untuned" in scores and (untuned := scores["untuned"].count()):
        yield f"{untuned} have too few labels or classes to tune on, and use the grid's middle"


def _table(results: Results) -> list[str]:
    display, metric = Display(results), results.describe()
    rows = on_shared_splits(results.aligned)
    if rows.empty:
        return []
    groups = rows.groupby(["method", "dataset"])[results.metric]
    # A mean over fewer cells than the other methods' would not be comparable with theirs.
    counts = groups.count()
    means = groups.mean().where(counts == counts.groupby("dataset").transform("max")).unstack()
    table = means.loc[display.methods(means.index), display.datasets(means.columns)]
    table.index = [as_plain(display.method(method)) for method in table.index]
    table.columns = [as_plain(display.name(dataset)) for dataset in table.columns]
    text = table.to_string(float_format=lambda x: printed(x, metric), na_rep="-", line_width=WIDTH)
    title = f"Mean {as_plain(display.metric())}{' in percent' if metric.is_share else ''}"
    note = " (- for a method that lacks some)" if table.isna().any(axis=None) else ""
    return [f"{title}, over all settings and splits{note}:", *text.splitlines()]

"""The tables of mean scores, in a form that both table.tex and the HTML report render."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from lapweave.config.formatting import NO_SWEEP, sort_key
from lapweave.report.comparisons import Comparison
from lapweave.report.results import Results, setting_name
from lapweave.selection.metrics import METRIC_NAMES

MAX_ROWS = 40


@dataclass(frozen=True)
class Entry:
    text: str
    bold: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[tuple[str, Sequence[Entry]]]


def caption(results: Results) -> str:
    # `verify` compares this with an archive's table.tex, so rewording it would fail old archives.
    repeats = results.scores["repeat"].nunique()
    text = (
        f"Mean {METRIC_NAMES[results.metric]} in percent over {repeats} splits. Bold: the best "
        "method, and those that a paired t-test with Holm's correction does not tell from it at "
        "the 5% level. A star marks a mean that leaves out failed cells."
    )
    if (results.scores["status"] != "ok").any():
        text += (
            " Such a mean cannot be compared with the others. Bold goes by the splits that two "
            "methods share, and never to one that failed more often than the best."
        )
    return text


def score_tables(results: Results, comparisons: list[Comparison]) -> Iterator[Table]:
    """A table for each axis of the sweep. One that would be too long is split by dataset."""
    comparisons = sorted(
        comparisons, key=lambda c: (c.sweep, c.dataset, sort_key(c.value), sort_key(c.labeled))
    )
    for sweep, group in groupby(comparisons, lambda c: c.sweep):
        on_axis = list(group)
        title = "" if sweep == NO_SWEEP else f"Over {sweep}"
        if len(on_axis) <= MAX_ROWS:
            yield _table(results, title, on_axis)
            continue
        for dataset, part in groupby(on_axis, lambda c: c.dataset):
            yield _table(results, f"{title or 'Scores'} on {dataset}", list(part))


def _table(results: Results, title: str, comparisons: list[Comparison]) -> Table:
    """A row per condition and a column per method, or the reverse if that would be too wide."""
    methods = sorted({method for each in comparisons for method in each.methods})
    amounts = {(each.dataset, each.labeled) for each in comparisons}
    with_labels = len(amounts) > len({each.dataset for each in comparisons})
    settings, rows = [], []
    for each in comparisons:
        bold = each.best_or_tied()
        entries = dict.fromkeys(methods, Entry(""))
        for method, mean, failures in zip(each.methods, each.means, each.failures, strict=True):
            text = "failed" if np.isnan(mean) else f"{100 * mean:.1f}" + "*" * bool(failures)
            entries[method] = Entry(text, method in bold)
        setting = setting_name(each.sweep, each.value, each.labeled, with_labels)
        settings.append(f"{each.dataset}, {setting}")
        rows.append(list(entries.values()))
    names = [results.names[method] for method in methods]
    if len(methods) <= max(len(rows), 8):
        return Table(title, names, list(zip(settings, rows, strict=True)))
    return Table(title, settings, list(zip(names, zip(*rows, strict=True), strict=True)))

"""The table of means, laid out once for LaTeX and for HTML."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from lapweave.config.formatting import NO_SWEEP, sort_key
from lapweave.report.comparisons import Contest
from lapweave.report.results import METRIC_NAMES, Results, setting_name

MAX_ROWS = 40


@dataclass(frozen=True)
class Entry:
    text: str
    bold: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[tuple[str, list[Entry]]]


def legend(results: Results) -> str:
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


def tables(results: Results, contests: list[Contest]) -> Iterator[Table]:
    def place(contest: Contest) -> tuple[Any, ...]:
        at = contest.condition
        return at["sweep"], at["dataset"], sort_key(at["value"]), sort_key(at["labeled"])

    for sweep, group in groupby(sorted(contests, key=place), lambda c: c.condition["sweep"]):
        held, title = list(group), "" if sweep == NO_SWEEP else f"Over {sweep}"
        if len(held) <= MAX_ROWS:
            yield _table(results, title, held)
            continue
        for dataset, own in groupby(held, lambda contest: contest.condition["dataset"]):
            yield _table(results, f"{title or 'Scores'} on {dataset}", list(own))


def _table(results: Results, title: str, contests: list[Contest]) -> Table:
    methods = sorted({method for contest in contests for method in contest.methods})
    settings = {(c.condition["dataset"], c.condition["labeled"]) for c in contests}
    several = len(settings) > len({dataset for dataset, _ in settings})
    rows = []
    for contest in contests:
        dataset, sweep, value, labeled = contest.condition.values()
        leaders, entries = contest.leaders(), {}
        for method, mean, failures in zip(
            contest.methods, contest.means, contest.failures, strict=True
        ):
            text = "failed" if np.isnan(mean) else f"{100 * mean:.1f}" + "*" * bool(failures)
            entries[method] = Entry(text, method in leaders)
        name = f"{dataset}, {setting_name(sweep, value, labeled, several)}"
        rows.append((name, [entries.get(method, Entry("")) for method in methods]))
    names = [results.names[method] for method in methods]
    if len(methods) <= max(len(rows), 8):
        return Table(title, names, rows)
    columns = zip(*(entries for _, entries in rows), strict=True)
    return Table(
        title, [name for name, _ in rows], list(zip(names, map(list, columns), strict=True))
    )

"""Tables of mean scores: what they say, before `layout.py` arranges it in rows and columns."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from lapweave.config.formatting import ROUND, sort_key
from lapweave.config.presentation import Table
from lapweave.report.active import labels_spent
from lapweave.report.comparisons import compare_methods
from lapweave.report.display import Display, coordinates, listed
from lapweave.report.excerpts import excerpt, selected_rows
from lapweave.report.marking import PARTIAL, SIGNIFICANT, Entry, entries
from lapweave.report.results import CONDITION, Results, axes_in, is_failed, is_timed_out
from lapweave.report.statistics import LEVEL

ALL_SCORES = Table(name="table")  # which is table.tex
FAILED, TIMED_OUT, SKIPPED, ABSENT = map(Entry, ["failed", "timed out", "n/a", "–"])


@dataclass(frozen=True)
class Setting:
    """The methods' entries under one condition."""

    labels: tuple[str, ...]  # the dataset's name, and then a value for each of the table's axes
    entries: list[Entry]


@dataclass(frozen=True)
class ScoreTable:
    spec: Table
    title: str
    axes: list[str]
    methods: list[Entry]
    settings: list[Setting]
    repeats: int
    calibrated: list[str]  # the methods whose probabilities are not their own

    @property
    def legend(self) -> str:
        """What the numbers are, and the meaning of each mark that occurs."""
        shown = [entry for setting in self.settings for entry in setting.entries]
        marks = "".join(entry.mark for entry in shown)
        spread = " ± standard deviation" if any(entry.deviation for entry in shown) else ""
        sentences = {
            f"Mean{spread} over {self.repeats} splits.": self.repeats > 1,
            "Bold: the best mean.": any(entry.bold for entry in shown),
            f"{SIGNIFICANT}:\N{NBSP}significantly better than every other method (paired t-tests "
            f"with Holm's correction, at the {LEVEL:.0%} level).": SIGNIFICANT in marks,
            f"{PARTIAL}:\N{NBSP}leaves out splits that gave no score, and cannot be compared with "
            "the others.": PARTIAL in marks,
            f"{ABSENT.text}:\N{NBSP}not run, or undefined.": ABSENT in shown,
            f"{SKIPPED.text}: the method does not apply.": SKIPPED in shown,
            f"The probabilities of {listed(self.calibrated)} come from calibration on the labeled "
            "points.": bool(self.calibrated),
        }
        return " ".join(sentence for sentence, applies in sentences.items() if applies)


def tables_by_file(results: Results) -> dict[str, list[ScoreTable]]:
    """The tables that the config asks for and then those of table.tex, by their file's path."""
    specs = {spec.file: spec for spec in results.experiment.tables} | {"table.tex": ALL_SCORES}
    return {file: list(score_tables(results, spec)) for file, spec in specs.items()}


def score_tables(results: Results, spec: Table) -> Iterator[ScoreTable]:
    """A table for each axis of the sweep."""
    rows = selected_rows(results, spec)
    for sweep in axes_in(rows):
        yield _table(results, spec, rows[rows["sweep"] == sweep])


def _table(results: Results, spec: Table, rows: pd.DataFrame) -> ScoreTable:
    display, metric = Display(results), results.describe(spec.metric)
    datasets = display.datasets(rows["dataset"], spec.datasets)
    skipped = results.skipped[results.skipped["dataset"].isin(datasets)]
    inapplicable = set(zip(skipped["dataset"], skipped["method"], strict=True))
    failures = _failures(rows)
    methods = display.methods({*rows["method"], *skipped["method"]}, spec.methods)
    methods = [method for method in methods if method in (spec.methods or methods)]

    comparisons = compare_methods(excerpt(results, rows, spec.metric))
    comparisons.sort(
        key=lambda c: (datasets.index(c.dataset), sort_key(c.labeled), sort_key(c.value))
    )
    places = pd.DataFrame([coordinates(c.sweep, c.value, c.labeled) for c in comparisons])
    if ROUND in places:  # readers of active learning compare by the labels spent
        spent = labels_spent(results)
        places = pd.DataFrame({"n_labeled": [spent[c.dataset, c.value] for c in comparisons]})
    varied = [axis for axis in places if places[axis].nunique() > 1]
    varied.sort(key=lambda axis: axis != "labeled")  # as the settings are sorted
    names = {axis: display.values(places[axis]) for axis in varied}

    settings = []
    for each, place in zip(comparisons, places.to_dict("records"), strict=True):
        found = entries(each, metric, spec.digits, spec.deviation)
        for method in set(methods) - found.keys():
            key = each.dataset, each.sweep, each.value, each.labeled, method
            otherwise = SKIPPED if (each.dataset, method) in inapplicable else ABSENT
            found[method] = failures.get(key, otherwise)
        labels = display.name(each.dataset), *(names[axis][place[axis]] for axis in varied)
        settings.append(Setting(labels, [found[method] for method in methods]))

    axes = [display.axis(axis, places[axis]) for axis in varied]
    fixed = [display.phrase(axis, places[axis][0]) for axis in places if axis not in varied]
    title = display.metric_with_unit(spec.metric)
    title += f" by {' and '.join(axes)}" if axes else ""
    title += f", with {' and '.join(fixed)}" if fixed else ""
    return ScoreTable(
        spec=spec,
        title=title if title[1:2].isupper() else title[0].upper() + title[1:],  # but not for "mAP"
        axes=axes,
        methods=[Entry(display.method(m), highlighted=display.is_highlighted(m)) for m in methods],
        settings=settings,
        repeats=rows["repeat"].nunique(),
        calibrated=list(map(display.method, display.methods(_calibrated(results, spec, rows)))),
    )


def _failures(rows: pd.DataFrame) -> dict[tuple[str, ...], Entry]:
    """The kind of failure, by condition and method."""
    groups = rows[is_failed(rows)].groupby([*CONDITION, "method"])
    return {key: TIMED_OUT if is_timed_out(own).all() else FAILED for key, own in groups}


def _calibrated(results: Results, spec: Table, rows: pd.DataFrame) -> set[str]:
    """The methods that give no probabilities of their own, if the table's metric needs them."""
    if "probabilities" not in rows or not results.describe(spec.metric).takes_probabilities:
        return set()
    return set(rows.loc[rows["probabilities"] == "calibrated", "method"])

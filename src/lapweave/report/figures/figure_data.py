"""The input of a drawing function: a figure's spec, and the scores and arrays that it shows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lapweave.config import figures
from lapweave.config.formatting import NO_SWEEP, joint_parts
from lapweave.numerics.arrays import Array
from lapweave.report.display import Display
from lapweave.report.excerpts import selected_rows
from lapweave.report.figures.style import Style, method_styles
from lapweave.report.results import Results, axes_in, is_failed, ordered
from lapweave.report.statistics import Estimate, estimate
from lapweave.report.typesetting import as_matplotlib

# Takes the path of a stored file, as the manifest lists it, and returns the named arrays.
ArrayReader = Callable[[str, list[str]], list[Any]]


class Part(NamedTuple):
    """The scores of one dataset that go into one panel."""

    dataset: str
    title: str  # ready for Matplotlib
    rows: pd.DataFrame


@dataclass
class FigureData:
    results: Results
    spec: figures.Figure
    read_arrays: ArrayReader

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The scores to show, along one axis: `over`, else `labeled`, else the first by name."""
        rows = selected_rows(self.results, self.spec)
        return rows[rows["sweep"].isin(axes_in(rows)[:1])]

    @property
    def display(self) -> Display:
        return Display(self.results)

    @property
    def axis(self) -> str:
        return self.rows["sweep"].iloc[0]

    @property
    def metric(self) -> str:
        return self.spec.metric or self.results.metric

    @cached_property
    def datasets(self) -> list[str]:
        return self.display.datasets(self.rows["dataset"], self.spec.datasets)

    @cached_property
    def methods(self) -> list[str]:
        return self.display.methods(self.rows["method"], self.spec.methods)

    @cached_property
    def styles(self) -> dict[str, Style]:
        methods = list(self.results.names)
        return method_styles(methods, list(filter(self.display.is_highlighted, methods)))

    @cached_property
    def swept(self) -> set[str]:
        """The methods that have the axis. The others ran once, and are repeated along it."""
        scores = self.results.scores
        return set(scores.loc[scores["sweep"] == self.axis, "method"])

    def label(self, method: str) -> str:
        """A method's name, with its number of failed cells, which explains gaps in the figure."""
        failed = ((self.rows["method"] == method) & is_failed(self.rows)).sum()
        return self.display.method(method) + (f" [{failed} failed]" if failed else "")

    def legend(self) -> dict[str, Style]:
        return {self.label(method): self.styles[method] for method in self.methods}

    @property
    def scale(self) -> float:
        """The factor from a score to the number that an axis shows."""
        return self.results.describe(self.metric).scale

    def metric_label(self, metric: str | None = None) -> str:
        return as_matplotlib(self.display.metric_with_unit(metric or self.metric))

    def interval(self, samples: Array, dataset: str, metric: str) -> Estimate:
        """The means and their intervals as an axis shows them, kept within the possible values."""
        description = self.results.describe(metric)
        found = estimate(description.scale * samples, distinct=self.results.distinct(dataset))
        floor = -np.inf if (samples < 0).any() else 0
        ceiling = 100 if description.is_share else np.inf
        if metric == "classes_found":
            ceiling = len(self.results.manifest.datasets[dataset].classes)
        return found._replace(
            low=np.maximum(found.low, floor), high=np.minimum(found.high, ceiling)
        )

    def by_dataset(self) -> Iterator[Part]:
        for dataset in self.datasets:
            title = as_matplotlib(self.display.name(dataset))
            yield Part(dataset, title, self.rows[self.rows["dataset"] == dataset])

    def by_amount(self) -> Iterator[Part]:
        """Each dataset's rows, split by the amount of labels unless that is on the axis."""
        for dataset, title, rows in self.by_dataset():
            if "labeled" in joint_parts(self.axis) or rows["labeled"].nunique() == 1:
                yield Part(dataset, title, rows)
                continue
            for amount in ordered(rows["labeled"]):
                phrase = as_matplotlib(self.display.phrase("labeled", amount))
                yield Part(dataset, f"{title}, {phrase}", rows[rows["labeled"] == amount])

    def by_setting(self) -> Iterator[Part]:
        for dataset, title, rows in self.by_dataset():
            with_labels = rows["labeled"].nunique() > 1 or self.axis == NO_SWEEP
            for labeled in ordered(rows["labeled"]):
                part = rows[rows["labeled"] == labeled]
                for value in ordered(part["value"]):
                    setting = self.display.setting(self.axis, value, labeled, with_labels)
                    own = part[part["value"] == value]
                    yield Part(dataset, f"{title}\n{as_matplotlib(setting)}", own)

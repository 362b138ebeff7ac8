"""The input of a drawing function: a figure's spec, and the scores and arrays that it shows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from lapweave.config import figures
from lapweave.config.formatting import NO_SWEEP, as_text
from lapweave.report.figures.style import Style, literal, method_styles
from lapweave.report.results import Results, ordered, setting_name

# Takes the path of a stored file, as the manifest lists it, and returns the named arrays.
ArrayReader = Callable[[str, list[str]], list[Any]]


@dataclass
class FigureData:
    results: Results
    spec: figures.Figure
    read_arrays: ArrayReader

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The scores to show, along one axis: `over`, else `labeled`, else the first by name."""
        rows = self.results.rows_in(self.spec)
        if self.spec.methods is not None:
            rows = rows[rows["method"].isin(self.spec.methods)]
        if self.spec.values is not None:
            rows = rows[rows["value"].isin(map(as_text, self.spec.values))]
        axes = sorted(set(rows["sweep"]), key=lambda axis: (axis != "labeled", axis))
        rows = rows[rows["sweep"].isin(axes[:1])]
        return rows if self.metric in rows else rows.assign(**{self.metric: float("nan")})

    @property
    def axis(self) -> str:
        return self.rows["sweep"].iloc[0]

    @property
    def metric(self) -> str:
        return self.spec.metric or self.results.metric

    @cached_property
    def datasets(self) -> list[str]:
        return _in_order(self.spec.datasets, set(self.rows["dataset"]))

    @cached_property
    def methods(self) -> list[str]:
        return _in_order(self.spec.methods, set(self.rows["method"]))

    @cached_property
    def styles(self) -> dict[str, Style]:
        return method_styles(self.results.names)

    def label(self, method: str) -> str:
        """A method's name, with its number of failed cells, which explains gaps in the figure."""
        failed = ((self.rows["method"] == method) & (self.rows["status"] != "ok")).sum()
        return self.results.names[method] + (f" [{failed} failed]" if failed else "")

    def legend(self) -> dict[str, Style]:
        return {self.label(method): self.styles[method] for method in self.methods}

    def conditions(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """A title and the rows for each dataset and setting."""
        for dataset in self.datasets:
            rows = self.rows[self.rows["dataset"] == dataset]
            with_labels = rows["labeled"].nunique() > 1 or self.axis == NO_SWEEP
            for labeled in ordered(rows["labeled"]):
                part = rows[rows["labeled"] == labeled]
                for value in ordered(part["value"]):
                    setting = setting_name(self.axis, value, labeled, with_labels)
                    yield literal(f"{dataset}\n{setting}"), part[part["value"] == value]


def _in_order(asked: list[str] | None, present: set[str]) -> list[str]:
    return [name for name in asked or sorted(present) if name in present]

"""What one figure is drawn from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from lapweave.config.formatting import NO_SWEEP
from lapweave.report.figures.style import Look, literal, looks_of
from lapweave.report.results import Results, ordered, setting_name

# Gives the named arrays of a file that the manifest lists.
Reader = Callable[[str, list[str]], list[Any]]


@dataclass
class Subject:
    results: Results
    spec: dict[str, Any]
    read: Reader

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The rows in scope. Without `over`, those of the axis of labels, or else the first."""
        rows = self.results.within(self.spec)
        axes = sorted(set(rows["sweep"]), key=lambda axis: (axis != "labeled", axis))
        rows = rows[rows["sweep"].isin(axes[:1])]
        return rows if self.metric in rows else rows.assign(**{self.metric: float("nan")})

    @property
    def axis(self) -> str:
        return self.rows["sweep"].iloc[0]

    @property
    def metric(self) -> str:
        return self.spec.get("metric", self.results.metric)

    def listed(self, column: str) -> list[str]:
        """The datasets or methods to show, in the order that the figure asks for."""
        present = set(self.rows[column])
        return [name for name in self.spec.get(f"{column}s", sorted(present)) if name in present]

    @cached_property
    def looks(self) -> dict[str, Look]:
        return looks_of(self.results.names)

    def label(self, method: str) -> str:
        """A method's name, and its failures, which explain any gap in the figure."""
        failed = ((self.rows["method"] == method) & (self.rows["status"] != "ok")).sum()
        return self.results.names[method] + (f" [{failed} failed]" if failed else "")

    def legend(self) -> dict[str, Look]:
        return {self.label(method): self.looks[method] for method in self.listed("method")}

    def datasets(self) -> Iterator[tuple[str, pd.DataFrame]]:
        for dataset in self.listed("dataset"):
            yield dataset, self.rows[self.rows["dataset"] == dataset]

    def conditions(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """The rows of each dataset and setting, with a title."""
        for dataset, rows in self.datasets():
            several = rows["labeled"].nunique() > 1 or self.axis == NO_SWEEP
            for labeled in ordered(rows["labeled"]):
                own = rows[rows["labeled"] == labeled]
                for value in ordered(own["value"]):
                    setting = setting_name(self.axis, value, labeled, several)
                    yield literal(f"{dataset}\n{setting}"), own[own["value"] == value]

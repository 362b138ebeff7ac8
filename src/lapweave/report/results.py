"""One experiment's scores, and the ways in which tables, figures and claims slice them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from lapweave._utils.spreadsheets import read_csv
from lapweave.config.formatting import NO_SWEEP, as_text, sort_key
from lapweave.report.manifest import read_manifest

CONDITION = ["dataset", "sweep", "value", "labeled"]  # within one, all methods see the same splits
CELL = ["dataset", "method", "sweep", "value", "labeled", "repeat"]
NOT_OPTIONS = {*CELL, "n_labeled", "unreached", "status", "marks", "tuned"}
TEXT = ("dataset", "method", "sweep", "value", "labeled", "status", "marks", "tuned")
METRIC_NAMES = {
    "accuracy": "accuracy",
    "macro_f1": "macro-F1",
    "map": "mAP",
    "map11": "11-point mAP",
}


@dataclass
class Results:
    scores: pd.DataFrame
    manifest: dict[str, Any]
    timing: pd.DataFrame

    @classmethod
    def read(cls, folder: Path) -> "Results":
        scores = folder / "scores.csv"
        scores = scores if scores.exists() else folder / "scores.csv.gz"  # as an archive keeps it
        return cls(
            read_csv(scores, TEXT), read_manifest(folder), read_csv(folder / "timing.csv", TEXT)
        )

    @property
    def experiment(self) -> dict[str, Any]:
        return self.manifest["config"]["experiments"][self.manifest["experiment"]]

    @property
    def metric(self) -> str:
        return self.manifest["metrics"][0]

    @property
    def options(self) -> list[str]:
        """The columns of the options that were set or tuned."""
        return list(self.scores.columns[len(CELL) + 1 : self.scores.columns.get_loc(self.metric)])

    def overlap(self, dataset: str) -> float:
        """Held-out points per training point, or 0 if all points are in the graph."""
        share = self.manifest["datasets"][dataset]["held_out"]
        return share / (1 - share)

    @cached_property
    def names(self) -> dict[str, str]:
        """Each method as it is shown, with the ways in which hidden labels reached it."""
        names = {}
        for method, marks in self.scores.groupby("method")["marks"]:
            words = sorted({word for text in marks.unique() for word in text.split(", ") if word})
            names[method] = f"{method} ({', '.join(words)})" if words else method
        return names

    @cached_property
    def aligned(self) -> pd.DataFrame:
        """The scores, with a method that lacks an axis repeated along it."""
        flat, swept = (
            self.scores[(self.scores["sweep"] == NO_SWEEP) == kind] for kind in (True, False)
        )
        copies = swept[CONDITION].drop_duplicates().merge(flat.drop(columns=["sweep", "value"]))
        curve = ["dataset", "method", "sweep"]
        copies = copies[
            ~pd.MultiIndex.from_frame(copies[curve]).isin(set(map(tuple, swept[curve].to_numpy())))
        ]
        return pd.concat(
            [swept, copies, flat[~flat["dataset"].isin(swept["dataset"])]], ignore_index=True
        )

    def within(self, scope: Mapping[str, Any]) -> pd.DataFrame:
        """The aligned rows that a figure or a claim is about."""
        wanted = {
            "dataset": scope.get("datasets"),
            "method": scope.get("methods"),
            "sweep": [scope["over"]] if "over" in scope else None,
            "labeled": [as_text(scope["labeled"])] if "labeled" in scope else None,
            "value": list(map(as_text, scope["values"])) if "values" in scope else None,
        }
        rows = self.aligned
        for column, values in wanted.items():
            rows = rows if values is None else rows[rows[column].isin(values)]
        return rows


def comparable(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows whose means can stand side by side, since they are over the same splits.

    Under each condition, the splits are those that the methods with the fewest failures share. A
    method that failed on any of them is left out there, and changes nothing for the others.
    """

    def over(values: pd.Series, how: str, *more: str) -> pd.Series:
        return values.groupby([rows[key] for key in (*CONDITION, *more)]).transform(how)

    failed = rows["status"] != "ok"
    failures = over(failed, "sum", "method")
    shared = ~over(failed & (failures == over(failures, "min")), "any", "repeat")
    return rows[shared & ~over(failed & shared, "any", "method")]


def ordered(values: Iterable[str]) -> list[str]:
    return sorted(set(values), key=sort_key)


def setting_name(sweep: str, value: str, labeled: str, with_labels: bool = True) -> str:
    parts = [f"{sweep} = {value}"] if sweep not in (NO_SWEEP, "labeled") else []
    return ", ".join(parts + ([f"labeled = {labeled}"] if with_labels or not parts else []))

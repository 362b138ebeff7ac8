"""One experiment's scores and manifest, and the selections of rows that reports are made from."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from lapweave._utils.spreadsheets import read_csv
from lapweave.config.formatting import NO_SWEEP, as_text, sort_key
from lapweave.config.schema import Experiment
from lapweave.config.scope import Scope
from lapweave.numerics.arrays import Array
from lapweave.report.manifest import Manifest, read_manifest
from lapweave.selection.metric_descriptions import MetricDescription, describe_column

CONDITION = ["dataset", "sweep", "value", "labeled"]  # within one, all methods see the same splits
CELL = ["dataset", "method", "sweep", "value", "labeled", "repeat"]
TEXT_COLUMNS = ("dataset", "method", "sweep", "value", "labeled", "status", "marks", "tuned")


@dataclass
class Results:
    scores: pd.DataFrame  # a row per cell
    manifest: Manifest
    timing: pd.DataFrame  # a row per curve

    @classmethod
    def read(cls, folder: Path) -> "Results":
        plain = folder / "scores.csv"  # which an archive for git compresses
        scores = read_csv(plain if plain.exists() else folder / "scores.csv.gz", TEXT_COLUMNS)
        return cls(scores, read_manifest(folder), read_csv(folder / "timing.csv", TEXT_COLUMNS))

    @property
    def experiment(self) -> Experiment:
        return self.manifest.config.experiments[self.manifest.experiment]

    @property
    def metric(self) -> str:
        """The metric that methods are compared by."""
        return self.manifest.metrics[0]

    def describe(self, column: str | None = None) -> MetricDescription:
        """How to read a column of the scores; by default, the first metric."""
        return describe_column(column or self.metric, self.metric, self.manifest.plugin_metrics)

    @property
    def options(self) -> list[str]:
        """The columns of the options that were set or tuned."""
        return list(self.scores.columns[len(CELL) + 1 : self.scores.columns.get_loc(self.metric)])

    def overlap(self, dataset: str) -> float:
        """Held-out points per training point, or 0 if all points are in the graph."""
        share = self.manifest.datasets[dataset].held_out
        return share / (1 - share)

    def distinct(self, dataset: str) -> float:
        """The number of different held-out sets among the splits, or infinity if none recurs."""
        return self.manifest.datasets[dataset].held_out_sets or np.inf

    @cached_property
    def names(self) -> dict[str, str]:
        """Each method's name, and whether it saw hidden labels, as in "lap (oracle)"."""
        names = {}
        for method, marks in self.scores.groupby("method")["marks"]:
            words = sorted({word for text in marks.unique() for word in text.split(", ") if word})
            names[method] = f"{method} ({', '.join(words)})" if words else method
        return names

    @cached_property
    def aligned(self) -> pd.DataFrame:
        """The scores, with a method that lacks a swept option repeated at each of its values.

        Such a method runs only once. The copies let it be compared with the others all along.
        Where a method skipped all repeats it is left out, as if it had not been listed.
        """
        rows = self._with_copies()
        is_absent = is_skipped(rows).groupby([rows[key] for key in CELL[:-1]]).transform("all")
        return rows if is_absent.all() else rows[~is_absent].reset_index(drop=True)

    @property
    def skipped(self) -> pd.DataFrame:
        """Each `dataset` and `method` with skipped cells, and their `status`, which says why."""
        rows = self.scores.loc[is_skipped(self.scores), ["dataset", "method", "status"]]
        return rows.drop_duplicates(ignore_index=True)

    def _with_copies(self) -> pd.DataFrame:
        is_flat = self.scores["sweep"] == NO_SWEEP
        flat, swept = self.scores[is_flat], self.scores[~is_flat]
        copies = swept[CONDITION].drop_duplicates().merge(flat.drop(columns=["sweep", "value"]))
        curve = ["dataset", "method", "sweep"]
        has_own = copies.set_index(curve).index.isin(swept.set_index(curve).index)
        never_swept = flat[~flat["dataset"].isin(swept["dataset"])]
        return pd.concat([swept, copies[~has_own], never_swept], ignore_index=True)

    def rows_in(self, scope: Scope) -> pd.DataFrame:
        """The aligned rows of a figure's or a claim's datasets, axis and amount of labels."""
        rows = self.aligned
        if scope.datasets is not None:
            rows = rows[rows["dataset"].isin(scope.datasets)]
        if scope.over is not None:
            rows = rows[rows["sweep"] == scope.over]
        return rows if scope.labeled is None else rows[rows["labeled"] == as_text(scope.labeled)]


def is_skipped(rows: pd.DataFrame) -> pd.Series:
    """Whether each cell's method does not apply to its data."""
    return rows["status"].str.startswith("skipped")


def is_failed(rows: pd.DataFrame) -> pd.Series:
    """Whether each cell failed or ran out of time."""
    return (rows["status"] != "ok") & ~is_skipped(rows)


def is_timed_out(rows: pd.DataFrame) -> pd.Series:
    return rows["status"].str.startswith("timed out", na=False)


def axes_in(rows: pd.DataFrame) -> list[str]:
    """The rows' axes: first `labeled`, and then the others by name."""
    return sorted(set(rows["sweep"]), key=lambda axis: (axis != "labeled", axis))


def by_repeat(rows: pd.DataFrame, columns: Array, metric: str) -> Array:
    """The scores as a matrix with a row per repeat. `columns` gives each score's column."""
    samples = np.full((rows["repeat"].max() + 1, columns.max() + 1), np.nan)
    samples[rows["repeat"], columns] = rows[metric]
    return samples


def on_shared_splits(rows: pd.DataFrame) -> pd.DataFrame:
    """Drop rows until, under each condition, all methods' means are over the same splits.

    The splits that stay are those on which the methods with the fewest failures all succeeded. A
    method that failed on one of them is dropped from that condition, so it affects no other.
    """

    def per_condition(values: pd.Series, how: str, *more: str) -> pd.Series:
        return values.groupby([rows[key] for key in (*CONDITION, *more)]).transform(how)

    failed = rows["status"] != "ok"
    failures = per_condition(failed, "sum", "method")
    shared = ~per_condition(failed & (failures == per_condition(failures, "min")), "any", "repeat")
    return rows[shared & ~per_condition(failed & shared, "any", "method")]


def ordered(values: Iterable[str]) -> list[str]:
    return sorted(set(values), key=sort_key)

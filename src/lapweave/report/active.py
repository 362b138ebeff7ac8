"""Active learning's labels: how many each round has spent, and how many a given score needs."""

import numpy as np
import pandas as pd

from lapweave.report.results import Results, is_failed
from lapweave.report.statistics import ROUNDING

COLUMNS = ["dataset", "method", "target", "labels", "reached", "repeats", "failed", "budget"]


def labels_spent(results: Results) -> dict[tuple[str, str], str]:
    """By dataset and round, the mean number of labels so far, as text.

    A method asks nothing more once it has failed, so the count is that of the others.
    """
    by_repeat = results.scores.groupby(["dataset", "value", "repeat"])["n_labeled"].max()
    means = by_repeat.groupby(["dataset", "value"]).mean()
    return {key: f"{mean:.1f}".removesuffix(".0") for key, mean in means.items()}


def without_repeated_rounds(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """Once the pool is used up, later rounds have the same labels. Keep the first of those."""
    spent = labels_spent(results)
    labels = np.array([spent[key] for key in zip(rows["dataset"], rows["value"], strict=True)])
    rounds = rows["value"].astype(int)
    return rows[rounds == rounds.groupby([rows["dataset"], labels]).transform("min")]


def labels_needed(results: Results) -> pd.DataFrame | None:
    """labels_needed.csv: a row for each dataset, method and target; None without active learning.

    `labels` is the fewest labels by which more than half of the repeats have reached the target.
    It is blank if they have not within the `budget`. A mean over just the repeats that got there
    would flatter a method that rarely does.
    """
    if (active := results.experiment.active) is None:
        return None
    sign = results.describe().sign
    table = []
    for (dataset, method), rows in results.aligned.groupby(["dataset", "method"]):
        repeats = rows["repeat"].nunique()
        failed = rows.loc[is_failed(rows), "repeat"].nunique()
        for target in sorted(set(active.targets), key=lambda target: sign * target):
            reaching = rows[sign * (rows[results.metric] - target) > -ROUNDING]
            firsts = np.sort(reaching.groupby("repeat")["n_labeled"].min())
            labels = firsts[repeats // 2] if len(firsts) > repeats // 2 else np.nan
            counts = len(firsts), repeats, failed, rows["n_labeled"].max()
            table.append((dataset, results.names[method], target, labels, *counts))
    return pd.DataFrame(table, columns=COLUMNS)

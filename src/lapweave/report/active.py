"""How many labels each method and acquisition needs to reach a given score."""

import numpy as np
import pandas as pd

from lapweave.report.results import Results, is_failed

COLUMNS = ["dataset", "method", "target", "labels", "reached", "repeats", "failed", "budget"]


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
            reaching = rows[sign * rows[results.metric] >= sign * target]
            firsts = np.sort(reaching.groupby("repeat")["n_labeled"].min())
            labels = firsts[repeats // 2] if len(firsts) > repeats // 2 else np.nan
            counts = len(firsts), repeats, failed, rows["n_labeled"].max()
            table.append((dataset, results.names[method], target, labels, *counts))
    return pd.DataFrame(table, columns=COLUMNS)

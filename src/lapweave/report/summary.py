"""Means over the repeats, and our error rates beside published ones."""

import numpy as np
import pandas as pd

from lapweave.config.formatting import as_text
from lapweave.report.results import CELL, Results, by_repeat, is_failed
from lapweave.report.statistics import corrected_estimate, estimate


def summary_table(results: Results) -> pd.DataFrame:
    """summary.csv: the mean, deviation and interval of each metric, per method and condition."""
    scores = results.scores
    groups = scores.assign(failed=is_failed(scores)).groupby(CELL[:-1], sort=False)
    table = groups.agg(
        marks=("marks", "max"),
        repeats=("repeat", "size"),
        failed=("failed", "sum"),
        n_labeled=("n_labeled", "mean"),
        unreached=("unreached", "mean"),
    )
    for option in results.options:  # blank if tuning chose different values for different repeats
        table[option] = groups[option].first().where(groups[option].nunique() == 1)
    datasets = table.index.get_level_values("dataset")
    overlap, distinct = (np.array(datasets.map(of)) for of in (results.overlap, results.distinct))
    for metric in results.manifest.metrics:
        samples = by_repeat(scores, groups.ngroup(), metric)
        found = estimate(samples, distinct=distinct)
        table[metric] = found.mean
        table[f"{metric}_std"] = groups[metric].std()
        table[f"{metric}_low"], table[f"{metric}_high"] = found.low, found.high
        wide = corrected_estimate(samples, overlap, distinct=distinct)
        table[f"{metric}_corrected_low"], table[f"{metric}_corrected_high"] = wide.low, wide.high
    return table.reset_index()


def published_table(results: Results) -> pd.DataFrame | None:
    """published.csv: our error rates in percent, beside those that the config quotes, if any.

    A published rate covers all splits, so the difference is blank where some of ours failed.
    """
    experiment = results.experiment
    if not experiment.published:
        return None
    amounts = results.scores.groupby("dataset")["labeled"].nunique()
    rows = []
    groups = results.scores.groupby(["method", "dataset", "labeled"])["accuracy"]
    for (method, dataset, labeled), accuracy in groups.mean().items():
        if dataset in experiment.published.get(method, {}):
            # Where the amount of labels varies, the published rate is for the one in `set`.
            quoted_at = (experiment.set | experiment.datasets[dataset].set).get("labeled")
            applies = amounts[dataset] == 1 or as_text(quoted_at) == labeled
            theirs = experiment.published[method][dataset] if applies else np.nan
            ours = round(100 * (1 - accuracy), 2)
            failed = groups.get_group((method, dataset, labeled)).isna().sum()
            difference = np.nan if failed else np.round(ours - theirs, 2)
            rows.append((results.names[method], dataset, labeled, ours, theirs, difference, failed))
    header = ["method", "dataset", "labeled", "ours", "theirs", "difference", "failed"]
    return pd.DataFrame(rows, columns=header)

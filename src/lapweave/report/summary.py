"""Means over the repeats."""

import numpy as np
import pandas as pd

from lapweave.config.formatting import as_text
from lapweave.report.results import CELL, Results
from lapweave.report.statistics import estimate


def summary(results: Results) -> pd.DataFrame:
    scores, metrics = results.scores, results.manifest["metrics"]
    options = results.options
    groups = scores.assign(failed=scores["status"] != "ok").groupby(CELL[:-1], sort=False)
    table = groups.agg(
        marks=("marks", "max"),
        repeats=("repeat", "size"),
        failed=("failed", "sum"),
        n_labeled=("n_labeled", "mean"),
        unreached=("unreached", "mean"),
    )
    for option in options:  # a tuned option differs from repeat to repeat, and is left blank
        table[option] = groups[option].first().where(groups[option].nunique() == 1)
    overlap = np.array([results.overlap(dataset) for dataset in table.index.get_level_values(0)])
    for metric in metrics:
        samples = np.full((scores["repeat"].max() + 1, len(table)), np.nan)
        samples[scores["repeat"], groups.ngroup()] = scores[metric]
        found = estimate(samples, overlap)
        table[metric], table[f"{metric}_std"] = found.mean, groups[metric].std()
        table[f"{metric}_low"], table[f"{metric}_high"] = found.low, found.high
    return table.reset_index()


def beside_published(results: Results) -> pd.DataFrame:
    """Our error rates in percent, others' published ones, and the difference.

    A published figure covers all splits, so there is no difference where some of ours failed.
    """
    groups = results.scores.groupby(["method", "dataset", "labeled"])["accuracy"]
    means, failed = groups.mean(), groups.size() - groups.count()
    published, experiment = results.experiment["published"], results.experiment

    def is_their_amount(dataset: str, labeled: str) -> bool:
        given = experiment.get("set", {}) | experiment["datasets"][dataset].get("set", {})
        only_one = (
            results.scores.loc[results.scores["dataset"] == dataset, "labeled"].nunique() == 1
        )
        return only_one or as_text(given.get("labeled")) == labeled

    rows = [
        (
            results.names[method],
            dataset,
            labeled,
            round(100 * (1 - accuracy), 2),
            published[method][dataset] if is_their_amount(dataset, labeled) else np.nan,
            failed[method, dataset, labeled],
        )
        for (method, dataset, labeled), accuracy in means.items()
        if dataset in published.get(method, {})
    ]
    table = pd.DataFrame(rows, columns=["method", "dataset", "labeled", "ours", "theirs", "failed"])
    difference = (table["ours"] - table["theirs"]).round(2)
    table.insert(5, "difference", difference.where(table["failed"] == 0))
    return table

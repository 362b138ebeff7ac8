"""The part of an experiment's results that one table or figure shows."""

from dataclasses import replace

import pandas as pd

from lapweave.config.formatting import as_text
from lapweave.config.scope import Selection
from lapweave.report.active import without_repeated_rounds
from lapweave.report.results import Results


def selected_rows(results: Results, selection: Selection) -> pd.DataFrame:
    """The aligned rows. They have a column for the metric, even if no method recorded it."""
    rows = results.rows_in(selection)
    if selection.methods is not None:
        rows = rows[rows["method"].isin(selection.methods)]
    if selection.values is not None:
        rows = rows[rows["value"].isin(map(as_text, selection.values))]
    if results.experiment.active:
        rows = without_repeated_rounds(results, rows)
    metric = selection.metric or results.metric
    return rows if metric in rows else rows.assign(**{metric: float("nan")})


def excerpt(results: Results, rows: pd.DataFrame, metric: str | None) -> Results:
    """Results that have only these rows, and whose methods are compared by this column."""
    metric = metric or results.metric
    update = {"metrics": [metric], "plugin_metrics": {metric: results.describe(metric)}}
    return replace(results, scores=rows, manifest=results.manifest.model_copy(update=update))

"""Choosing which of an archive's scores to recompute."""

from collections.abc import Mapping

import pandas as pd

from lapweave._utils.errors import require_known
from lapweave.report.results import Results

KEYS = ["experiment", "dataset", "method", "sweep", "value", "labeled"]
Filters = Mapping[str, list[str] | None]  # for some of the keys, the names to keep


def choose_cells(experiments: Mapping[str, Results], filters: Filters, quick: bool) -> pd.DataFrame:
    """Rows for a config's `only`. If `quick`, just the middle of each method's cheapest curve."""
    cells = pd.concat(map(_with_costs, experiments.values()))
    for key, names in filters.items():
        if names:
            require_known(key, names, set(cells[key]))
            cells = cells[cells[key].isin(names)]
    if not quick:
        return cells[KEYS]
    picks = []
    for _, rows in cells.sort_values(["failed", "cost"], kind="stable").groupby("method"):
        _, curve = next(
            iter(rows.groupby(["experiment", "dataset", "sweep", "failed"], sort=False))
        )
        picks.append(curve.iloc[len(curve) // 2])
    return pd.DataFrame(picks)[KEYS]


def _with_costs(results: Results) -> pd.DataFrame:
    """A row per method and condition: whether any repeat failed, and roughly one's seconds."""
    manifest, scores = results.manifest, results.scores
    scores = scores.assign(experiment=manifest.experiment, failed=scores["status"] != "ok")
    cells = scores.groupby(KEYS, sort=False, as_index=False)["failed"].any().merge(results.timing)
    seconds = (cells["matrix_seconds"] + cells["fit_seconds"]) / cells["cells"]
    # Features from a neural network cost far more than a cell, so count a second per point.
    extracted = [name for name, spec in manifest.config.datasets.items() if spec.features]
    points = cells["dataset"].map(lambda name: manifest.datasets[name].points)
    return cells.assign(cost=seconds + points * cells["dataset"].isin(extracted))

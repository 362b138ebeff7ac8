"""Choosing which of an archive's cells to recompute."""

from collections.abc import Mapping

import pandas as pd

from lapweave._utils.errors import InputError, unknown
from lapweave.report.results import Results

KEYS = ["experiment", "dataset", "method", "sweep", "value", "labeled"]


def chosen_cells(
    experiments: Mapping[str, Results], part: Mapping[str, list[str] | None], quick: bool
) -> pd.DataFrame:
    """The cells within `part`; if `quick`, the middle one of each method's cheapest curve."""
    cells = pd.concat(_cells(name, results) for name, results in experiments.items())
    for key, names in part.items():
        if not names:
            continue
        for name in set(names) - set(cells[key]):
            raise InputError(unknown(key, name, set(cells[key])))
        cells = cells[cells[key].isin(names)]
    if not quick:
        return cells[KEYS]
    picks = []
    for _, own in cells.sort_values(["failed", "cost"], kind="stable").groupby("method"):
        curve = next(iter(own.groupby(["experiment", "dataset", "sweep", "failed"], sort=False)))[1]
        picks.append(curve.iloc[len(curve) // 2])
    return pd.DataFrame(picks)[KEYS]


def _cells(name: str, results: Results) -> pd.DataFrame:
    scores = results.scores.assign(experiment=name, failed=results.scores["status"] != "ok")
    cells = scores.groupby(KEYS, sort=False, as_index=False)["failed"].any().merge(results.timing)
    # Extracting a network's features dwarfs any one cell.
    datasets = results.manifest["config"]["datasets"]
    extraction = {
        name: data["points"] * ("features" in datasets.get(name, {}))
        for name, data in results.manifest["datasets"].items()
    }
    return cells.assign(
        cost=(cells["matrix_seconds"] + cells["fit_seconds"]) / cells["cells"]
        + cells["dataset"].map(extraction)
    )

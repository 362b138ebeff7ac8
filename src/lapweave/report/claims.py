"""Verdicts on claims.

A claim is broken into tests, one per dataset, method and rival. Each has an effect per repeat, and
a region in which the claim puts that effect's mean. With all of a claim's intervals taken together
(Bonferroni), it holds if each lies inside its region, fails if any lies outside, and is else
undecided.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from lapweave.experiment.text import as_position
from lapweave.report.results import Results, ordered
from lapweave.report.statistics import LEVEL, ROUNDING, estimate

Claim = dict[str, Any]
Test = tuple[str, pd.Series, float, float]  # what it is against, the effects, the region
DEFAULT_MARGIN = 0.01
COLUMNS = ["claim", "verdict", "dataset", "method", "against", "outcome", "effect", "low", "high"]


def verdicts(results: Results) -> pd.DataFrame:
    rows = [
        row for claim in results.experiment.get("claims", []) for row in _judged(results, claim)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _judged(results: Results, claim: Claim) -> list[tuple[Any, ...]]:
    rows, metric = results.within(claim), claim.get("metric", results.metric)
    if "within" in claim:
        rows = rows[rows["value"].map(as_position).between(*claim["within"])]
    rows = rows.reindex(columns=list(dict.fromkeys([*rows.columns, metric])))
    tests = [
        (dataset, method, test)
        for dataset in claim.get("datasets") or results.manifest["datasets"]
        for method in claim["method"]
        for test in _tests(claim, method, _tables(rows[rows["dataset"] == dataset], metric))
    ]
    judged = []
    for dataset, method, (against, effects, floor, ceiling) in tests:
        overlap = results.overlap(dataset) if len(effects) else 0
        found = estimate(effects.to_numpy(float), overlap, LEVEL / len(tests))
        inside = found.low > floor + ROUNDING and found.high < ceiling - ROUNDING
        outside = found.high <= floor + ROUNDING or found.low >= ceiling - ROUNDING
        outcome = "holds" if inside else "fails" if outside else "undecided"
        shown = (results.names.get(name, name) for name in (method, against))
        judged.append(
            (dataset, *shown, outcome, float(found.mean), float(found.low), float(found.high))
        )
    outcomes = {test[3] for test in judged}
    verdict = "fails" if "fails" in outcomes else "holds" if outcomes == {"holds"} else "undecided"
    return [(wording(claim), verdict, *test) for test in judged]


def _tables(rows: pd.DataFrame, metric: str) -> dict[str, pd.DataFrame]:
    """For each method, repeats by the axis's values. A failed cell leaves its repeat unusable."""
    tables = {}
    for method, own in rows.groupby("method"):
        table = own.groupby(["repeat", "value"])[metric].mean(skipna=False).unstack()
        tables[method] = table[ordered(table.columns)].dropna()
    return tables


def _tests(claim: Claim, method: str, tables: dict[str, pd.DataFrame]) -> Iterator[Test]:
    nothing, margin = pd.DataFrame(columns=[""], dtype=float), claim.get("margin", DEFAULT_MARGIN)
    own = tables.get(method, nothing)

    def level(table: pd.DataFrame) -> pd.Series:
        if "trend" not in claim:
            return table.mean(axis=1)
        rise = table.iloc[:, -1] - table.iloc[:, 0]
        return rise if claim["trend"] == "rising" else -rise

    for rival in claim.get("beats", []):
        yield rival, level(own - tables.get(rival, nothing)), 0, np.inf
    for rival in claim.get("alike", []):
        yield rival, level(own - tables.get(rival, nothing)), -margin, margin
    for rival in claim.get("steadier_than", []):
        yield rival, tables.get(rival, nothing).std(axis=1) - own.std(axis=1), 0, np.inf
    if "trend" in claim and "beats" not in claim:
        yield claim["trend"], level(own), 0, np.inf
    if "steady" in claim:
        # Between the values with the best and worst means: each repeat's own range would add noise.
        means = own.mean().fillna(0)
        floor, ceiling = (-np.inf, margin) if claim["steady"] else (margin, np.inf)
        yield "its range", own[means.idxmax()] - own[means.idxmin()], floor, ceiling
    if "peaks_at" in claim:
        peak = [value for value in own.columns if as_position(value) == claim["peaks_at"]]
        for value in own.columns.drop(peak).tolist() or peak:
            yield f"{claim['over']} = {value}", own[peak].mean(axis=1) - own[value], 0, np.inf
    if "above" in claim:
        yield f"above {claim['above']:g}", level(own), claim["above"], np.inf
    if "below" in claim:
        yield f"below {claim['below']:g}", level(own), -np.inf, claim["below"]


def wording(claim: Claim) -> str:
    if "text" in claim:
        return claim["text"]
    kinds = (
        "beats alike steadier_than steady peaks_at above below trend over within datasets labeled"
    )

    def listed(value: Any) -> str:
        return ", ".join(map(str, value)) if isinstance(value, list) else str(value)

    said = [
        f"{key.replace('_', ' ')} {listed(claim[key])}" for key in kinds.split() if key in claim
    ]
    return f"{listed(claim['method'])} {'; '.join(said)}"

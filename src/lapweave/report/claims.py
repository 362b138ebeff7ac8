"""Verdicts on claims.

A claim is broken into tests, one per dataset, method and rival. Each has an effect per repeat, and
a region in which the claim puts that effect's mean. With all of a claim's intervals taken together
(Bonferroni), it holds if each lies inside its region, fails if any lies outside, and is else
undecided.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lapweave.config.formatting import as_position
from lapweave.numerics.arrays import Array
from lapweave.report.results import CELL, CONDITION, Results, ordered
from lapweave.report.statistics import LEVEL, ROUNDING, Estimate, estimate, range_of_means

Claim = dict[str, Any]
DEFAULT_MARGIN = 0.01
RANGE = "its range"
COLUMNS = [
    "claim",
    "verdict",
    "dataset",
    "method",
    "against",
    "outcome",
    "effect",
    "low",
    "high",
    "splits",
]


@dataclass(frozen=True)
class Test:
    against: str
    effects: pd.Series | pd.DataFrame  # a row per repeat
    floor: float = 0
    ceiling: float = np.inf
    estimator: Callable[[Array, float, float], Estimate] = estimate
    decidable: bool = True

    def outcome(self, found: Estimate) -> str:
        floor, ceiling = self.floor + ROUNDING, self.ceiling - ROUNDING
        if self.decidable and found.low > floor and found.high < ceiling:
            return "holds"
        if self.decidable and (found.high <= floor or found.low >= ceiling):
            return "fails"
        return "undecided"


def verdicts(results: Results) -> pd.DataFrame:
    rows = [
        row for claim in results.experiment.get("claims", []) for row in _judged(results, claim)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _judged(results: Results, claim: Claim) -> list[tuple[Any, ...]]:
    rows, metric = results.within(claim), claim.get("metric", results.metric)
    if "within" in claim:
        rows = rows[rows["value"].map(as_position).between(*claim["within"])]
    rows = rows.reindex(columns=[*CELL, metric])
    tests = [
        (dataset, method, test)
        for dataset in claim.get("datasets") or results.manifest["datasets"]
        for method in claim["method"]
        for test in _tests(claim, method, rows[rows["dataset"] == dataset], metric)
    ]
    judged = []
    for dataset, method, test in tests:
        effects = test.effects.dropna().to_numpy(float)
        overlap = results.overlap(dataset) if len(effects) else 0
        found = test.estimator(effects, overlap, LEVEL / len(tests))
        shown = (results.names.get(name, name) for name in (method, test.against))
        numbers = map(float, (found.mean, found.low, found.high))
        judged.append((dataset, *shown, test.outcome(found), *numbers, len(effects)))
    outcomes = {test[3] for test in judged}
    verdict = "fails" if "fails" in outcomes else "holds" if outcomes == {"holds"} else "undecided"
    return [(wording(claim), verdict, *test) for test in judged]


def _table(rows: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Repeats by the axis's values. A failed cell leaves its repeat unusable."""
    if rows.empty:
        return pd.DataFrame(columns=[""], dtype=float)
    table = rows.groupby(["repeat", "value"])[metric].mean(skipna=False).unstack()
    return table[ordered(table.columns)].dropna()


def _tests(claim: Claim, method: str, rows: pd.DataFrame, metric: str) -> Iterator[Test]:
    own_rows, margin = rows[rows["method"] == method], claim.get("margin", DEFAULT_MARGIN)
    own = _table(own_rows, metric)

    def rivals(kind: str) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
        """Each rival's name, and the method's and its tables under the conditions of both."""
        for rival in claim.get(kind, []):
            theirs = rows[rows["method"] == rival]
            shared = (
                own_rows[CONDITION].drop_duplicates().merge(theirs[CONDITION].drop_duplicates())
            )
            yield (
                rival,
                _table(own_rows.merge(shared), metric),
                _table(theirs.merge(shared), metric),
            )

    def level(table: pd.DataFrame) -> pd.Series:
        if "trend" not in claim:
            return table.mean(axis=1)
        rise = table.iloc[:, -1] - table.iloc[:, 0]
        return rise if claim["trend"] == "rising" else -rise

    for rival, ours, theirs in rivals("beats"):
        yield Test(rival, level(ours - theirs))
    for rival, ours, theirs in rivals("alike"):
        yield Test(rival, level(ours - theirs), -margin, margin)
    for rival, ours, theirs in rivals("steadier_than"):
        yield Test(rival, theirs.std(axis=1) - ours.std(axis=1))
    if "trend" in claim and "beats" not in claim:
        yield Test(claim["trend"], level(own))
    if "steady" in claim:
        floor, ceiling = (-np.inf, margin) if claim["steady"] else (margin, np.inf)
        yield Test(RANGE, own, floor, ceiling, range_of_means)
    if "peaks_at" in claim:
        peak = [value for value in own.columns if as_position(value) == claim["peaks_at"]]
        for value in own.columns.drop(peak).tolist() or peak:
            yield Test(f"{claim['over']} = {value}", own[peak].mean(axis=1) - own[value])
    # A fixed level is about all splits, and the ones that did not fail may be the easy ones.
    whole = bool(own_rows[metric].notna().all())
    if "above" in claim:
        yield Test(f"above {claim['above']:g}", level(own), claim["above"], decidable=whole)
    if "below" in claim:
        yield Test(
            f"below {claim['below']:g}", level(own), -np.inf, claim["below"], decidable=whole
        )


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

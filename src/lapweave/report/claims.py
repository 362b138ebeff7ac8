"""Verdicts on the claims in a config.

A claim is split into tests, one per dataset, method and rival. A test has an effect for each
repeat, such as the difference of two methods' scores, and a range in which the claim says the mean
effect lies. The confidence intervals of a claim's tests hold jointly (Bonferroni's correction).
The claim holds if every interval lies inside its range, fails if any lies wholly outside, and is
otherwise undecided.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lapweave.config.claims import ASSERTIONS, Claim
from lapweave.config.formatting import as_position
from lapweave.numerics.arrays import Array
from lapweave.report.results import CELL, CONDITION, Results, ordered
from lapweave.report.statistics import LEVEL, ROUNDING, Estimate, estimate, range_of_means

RANGE = "its range"  # in the column `against`, for a claim of `steady`
TEST_COLUMNS = ["dataset", "method", "against", "outcome", "effect", "low", "high", "splits"]


@dataclass(frozen=True)
class Test:
    """The hypothesis that the mean of `effects` lies between `floor` and `ceiling`."""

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
    """verdicts.csv: a row for each test of each claim."""
    rows = []
    for claim in results.experiment.claims:
        tests = pd.DataFrame(_run_tests(results, claim), columns=TEST_COLUMNS)
        seen = set(tests["outcome"])
        verdict = "fails" if "fails" in seen else "holds" if seen == {"holds"} else "undecided"
        rows += [(_in_words(claim), verdict, *test) for test in tests.itertuples(index=False)]
    return pd.DataFrame(rows, columns=["claim", "verdict", *TEST_COLUMNS])


def _run_tests(results: Results, claim: Claim) -> Iterator[tuple[str | float, ...]]:
    metric = claim.metric or results.metric
    rows = results.rows_in(claim).reindex(columns=[*CELL, metric])
    if claim.within:
        rows = rows[rows["value"].map(as_position).between(*claim.within)]
    tests = [
        (dataset, method, test)
        for dataset in claim.datasets or results.manifest.datasets
        for method in claim.method
        for test in _tests(claim, method, rows[rows["dataset"] == dataset], metric)
    ]
    for dataset, method, test in tests:
        effects = test.effects.dropna().to_numpy(float)
        overlap = results.overlap(dataset) if len(effects) else 0
        found = test.estimator(effects, overlap, LEVEL / len(tests))
        names = (results.names.get(name, name) for name in (method, test.against))
        numbers = map(float, (found.mean, found.low, found.high))
        yield dataset, *names, test.outcome(found), *numbers, len(effects)


def _curves(rows: pd.DataFrame, metric: str) -> pd.DataFrame:
    """A row per repeat and a column per value of the axis, without repeats that have a failure."""
    if rows.empty:
        return pd.DataFrame(columns=[""], dtype=float)
    table = rows.groupby(["repeat", "value"])[metric].mean(skipna=False).unstack()
    return table[ordered(table.columns)].dropna()


def _tests(claim: Claim, method: str, rows: pd.DataFrame, metric: str) -> Iterator[Test]:
    own_rows = rows[rows["method"] == method]
    own = _curves(own_rows, metric)

    def effect(curves: pd.DataFrame) -> pd.Series:
        """Each curve's mean or, for a trend, its change in the claimed direction."""
        if claim.trend is None:
            return curves.mean(axis=1)
        rise = curves.iloc[:, -1] - curves.iloc[:, 0]
        return rise if claim.trend == "rising" else -rise

    for rival in claim.rivals:
        rival_rows = rows[rows["method"] == rival]
        shared = (
            own_rows[CONDITION].merge(rival_rows[CONDITION].drop_duplicates()).drop_duplicates()
        )
        ours, theirs = (_curves(side.merge(shared), metric) for side in (own_rows, rival_rows))
        if claim.beats:
            yield Test(rival, effect(ours - theirs))
        elif claim.alike:
            yield Test(rival, effect(ours - theirs), -claim.margin, claim.margin)
        else:
            yield Test(rival, theirs.std(axis=1) - ours.std(axis=1))
    if claim.trend and claim.beats is None:
        yield Test(claim.trend, effect(own))
    if claim.steady is not None:
        floor, ceiling = (-np.inf, claim.margin) if claim.steady else (claim.margin, np.inf)
        yield Test(RANGE, own, floor, ceiling, range_of_means)
    if claim.peaks_at is not None:
        peak = [value for value in own.columns if as_position(value) == claim.peaks_at]
        for value in own.columns.drop(peak).tolist() or peak:
            yield Test(f"{claim.over} = {value}", own[peak].mean(axis=1) - own[value])
    # A threshold is a claim about all splits, and those that did not fail may be the easy ones.
    complete = bool(own_rows[metric].notna().all())
    if claim.above is not None:
        yield Test(f"above {claim.above:g}", effect(own), claim.above, decidable=complete)
    if claim.below is not None:
        yield Test(f"below {claim.below:g}", effect(own), -np.inf, claim.below, decidable=complete)


def _in_words(claim: Claim) -> str:
    if claim.text is not None:
        return claim.text
    phrases = []
    for key in (*ASSERTIONS, "trend", "over", "within", "datasets", "labeled"):
        if (value := getattr(claim, key)) is not None:
            values = value if isinstance(value, list | tuple) else [value]
            phrases.append(f"{key.replace('_', ' ')} {', '.join(map(str, values))}")
    return f"{', '.join(claim.method)} {'; '.join(phrases)}"

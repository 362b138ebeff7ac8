"""verdicts.csv: the claims of a config, each split into a test per dataset, method and rival."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from lapweave.config.claims import ASSERTIONS, Claim
from lapweave.config.formatting import as_position
from lapweave.report.decisions import Outcome, Test, repeats_needed
from lapweave.report.hypotheses import Hypothesis, against_rival, on_its_own
from lapweave.report.results import CELL, CONDITION, Results, ordered
from lapweave.report.statistics import LEVEL

SKIPPED = "skipped"
COLUMNS = [
    *("claim", "verdict", "dataset", "method", "against", "outcome", "effect", "low", "high"),
    *("splits", "corrected_low", "corrected_high", "metric", "margin", "repeats_needed", "note"),
]


@dataclass(frozen=True)
class Untestable:
    """A test that no number of repeats would decide."""

    against: str
    note: str
    outcome: str = str(Outcome.UNDECIDED)


def verdicts(results: Results) -> pd.DataFrame:
    """A row for each test of each claim."""
    rows = [row for claim in results.experiment.claims for row in _rows(results, claim)]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"repeats_needed": float})


def _rows(results: Results, claim: Claim) -> list[dict[str, object]]:
    metric = claim.metric or results.metric
    parts = list(_parts(results, claim, metric))
    counted = sum(isinstance(p, Hypothesis) or p.outcome != SKIPPED for *_, p in parts)
    rows, tests = [], []
    for dataset, method, part in parts:
        row: dict[str, object] = {"dataset": dataset, "method": results.names.get(method, method)}
        row["against"] = results.names.get(part.against, part.against)
        if isinstance(part, Untestable):
            rows.append(row | {"outcome": part.outcome, "splits": 0, "note": part.note})
        else:
            # The claim's intervals hold jointly (Bonferroni's correction).
            tests.append(Test(part, LEVEL / counted, results.distinct(dataset)))
            rows.append(row | _findings(tests[-1], results.overlap(dataset)))

    is_testable = 0 < len(tests) == counted
    best_possible = Outcome.HOLDS if is_testable else Outcome.UNDECIDED
    verdict = min([best_possible, *(test.outcome for test in tests)])
    word = str(verdict) if counted else SKIPPED
    shared = {"claim": _in_words(claim), "verdict": word, "metric": metric}
    needed = None
    if is_testable and verdict == Outcome.UNDECIDED:
        needed = repeats_needed(tests, results.scores["repeat"].nunique())
    return [row | shared | {"margin": claim.margin, "repeats_needed": needed} for row in rows]


def _findings(test: Test, overlap: float) -> dict[str, object]:
    names = ["effect", "low", "high", "corrected_low", "corrected_high"]
    numbers = np.r_[test.effect, test.interval, test.corrected_interval(overlap)]
    found = {"outcome": str(test.outcome), "splits": test.count, "note": test.note}
    return found | dict(zip(names, numbers, strict=True))


def _parts(
    results: Results, claim: Claim, metric: str
) -> Iterator[tuple[str, str, Hypothesis | Untestable]]:
    """The dataset, method and hypothesis of each of the claim's tests."""
    in_scope = results.rows_in(claim).reindex(columns=[*CELL, metric])
    if claim.within:
        in_scope = in_scope[in_scope["value"].map(as_position).between(*claim.within)]
    sign, skips = results.describe(metric).sign, results.skipped
    for dataset, method in product(claim.datasets or results.manifest.datasets, claim.method):
        rows = in_scope[in_scope["dataset"] == dataset]
        skipped = set(skips.loc[skips["dataset"] == dataset, "method"])
        for rival in claim.rivals or [""]:
            names = [method, rival] if rival else [method]
            curves = _curves([rows[rows["method"] == name] for name in names], metric)
            found: list[Hypothesis | Untestable]
            if curves[0].empty and (absent := [name for name in names if name in skipped]):
                found = [Untestable(rival, f"{absent[0]} does not apply here", SKIPPED)]
            else:
                found = _hypotheses(claim, rival, curves, sign)
            yield from ((dataset, method, part) for part in found)


def _curves(by_method: list[pd.DataFrame], metric: str) -> list[pd.DataFrame]:
    """For each method, a row per repeat and a column per value, in the settings that all have."""
    keys = [*CONDITION, "repeat"]
    shared = by_method[0][keys].merge(by_method[-1][keys])
    means = (
        rows.merge(shared).groupby(["repeat", "value"])[metric].mean(skipna=False)
        for rows in by_method
    )
    return [each.unstack().reindex(columns=ordered(shared["value"])) for each in means]


def _hypotheses(
    claim: Claim, rival: str, curves: list[pd.DataFrame], sign: int
) -> list[Hypothesis | Untestable]:
    """The hypotheses on one method and perhaps a rival, over the repeats that have no failure."""
    scores = np.array([each.to_numpy(float) for each in curves])
    values = list(curves[0].columns)
    is_whole = np.isfinite(scores).all(axis=(0, 2))
    if not is_whole.any():
        return [Untestable(rival, "no split has all the scores")]
    if claim.compares_values and len(values) < 2:
        return [Untestable(rival, "it needs two values of the axis")]
    if claim.peaks_at is not None and not any(map(claim.is_peak, values)):
        return [Untestable(rival, "there is no score at the claimed peak")]
    own, other = scores[0, is_whole], scores[-1, is_whole]
    if rival:
        return [against_rival(claim, rival, own, other, sign)]
    return [
        # A threshold is about all splits, and those that did not fail may be the easy ones.
        each if each.paired or is_whole.all() else replace(each, decidable=False)
        for each in on_its_own(claim, own, values, sign)
    ]


def _in_words(claim: Claim) -> str:
    if claim.text is not None:
        return claim.text
    phrases = []
    for key in (*ASSERTIONS, "trend", "over", "within", "datasets", "labeled"):
        if (value := getattr(claim, key)) is not None:
            values = value if isinstance(value, list | tuple) else [value]
            phrases.append(f"{key.replace('_', ' ')} {', '.join(map(str, values))}")
    return f"{', '.join(claim.method)} {'; '.join(phrases)}"

"""Methods against each other: on the splits that they share, and across datasets."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lapweave.arrays import Array
from lapweave.report.results import CONDITION, Results
from lapweave.report.statistics import (
    LEVEL,
    Estimate,
    critical_difference,
    estimate,
    friedman_p,
    holm,
)


@dataclass(frozen=True)
class Contest:
    """All methods under one condition."""

    condition: dict[str, str]
    methods: list[str]
    means: Array
    pairs: tuple[Array, Array]
    differences: Estimate
    p_holm: Array
    failures: Array

    def leaders(self) -> set[str]:
        """The best method, and those that the tests do not tell from it."""
        if np.isnan(self.means).all():
            return set()
        best, (first, second) = np.nanargmax(self.means), self.pairs
        tied = ((first == best) | (second == best)) & ~(self.p_holm < LEVEL)
        places = {best, *first[tied], *second[tied]}
        return {self.methods[i] for i in places if not np.isnan(self.means[i])}


def contests(results: Results) -> Iterator[Contest]:
    for key, rows in results.aligned.groupby(CONDITION, sort=False):
        column, methods = pd.factorize(rows["method"], sort=True)
        samples = np.full((rows["repeat"].max() + 1, len(methods)), np.nan)
        samples[rows["repeat"], column] = rows[results.metric]
        first, second = np.triu_indices(len(methods), 1)
        differences = estimate(samples[:, first] - samples[:, second], results.overlap(key[0]))
        condition, means = dict(zip(CONDITION, key, strict=True)), estimate(samples).mean
        failures = np.isnan(samples).sum(axis=0)
        yield Contest(
            condition,
            list(methods),
            means,
            (first, second),
            differences,
            holm(differences.p),
            failures,
        )


def comparison_table(results: Results, held: list[Contest]) -> pd.DataFrame:
    rows = [
        (
            *contest.condition.values(),
            results.names[contest.methods[i]],
            results.names[contest.methods[j]],
            *numbers,
        )
        for contest in held
        for i, j, *numbers in zip(
            *contest.pairs, *vars(contest.differences).values(), contest.p_holm, strict=True
        )
    ]
    return pd.DataFrame(
        rows, columns=[*CONDITION, "method", "other", "difference", "low", "high", "p", "p_holm"]
    )


def mean_ranks(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """Rank the methods that ran on every dataset, by their means over `rows` on each."""
    means = rows.pivot_table(results.metric, "dataset", "method").dropna(axis=1)
    ranks = means.round(9).rank(axis=1, ascending=False).mean().sort_values(kind="stable")
    count, testable = len(means), min(means.shape) > 1
    return pd.DataFrame(
        {
            "method": [results.names[method] for method in ranks.index],
            "mean_rank": ranks.to_numpy(),
            results.metric: means.mean()[ranks.index].to_numpy(),
            "datasets": count,
            "critical_difference": critical_difference(len(ranks), count) if testable else np.nan,
            "friedman_p": friedman_p(ranks.to_numpy(), count) if testable else np.nan,
        }
    )


def rank_table(results: Results) -> pd.DataFrame:
    by_axis = {sweep: mean_ranks(results, rows) for sweep, rows in results.aligned.groupby("sweep")}
    return pd.concat(by_axis, names=["sweep"]).reset_index(0)

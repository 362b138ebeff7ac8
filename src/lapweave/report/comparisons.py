"""Methods against each other: on the splits that they share, and across datasets."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from lapweave.numerics.arrays import Array
from lapweave.report.ranking import ranks_on_shared_splits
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
    samples: Array  # splits by methods, with NaN for a failed cell
    overlap: float

    @cached_property
    def means(self) -> Array:
        """Each over the method's own splits, so they do not say which method is better."""
        return estimate(self.samples).mean

    @cached_property
    def failures(self) -> Array:
        return np.isnan(self.samples).sum(axis=0)

    @cached_property
    def ranks(self) -> Array:
        return ranks_on_shared_splits(self.samples)

    @cached_property
    def pairs(self) -> tuple[Array, Array]:
        first, second = np.triu_indices(len(self.methods), 1)
        return first, second

    @cached_property
    def differences(self) -> Estimate:
        first, second = self.pairs
        return estimate(self.samples[:, first] - self.samples[:, second], self.overlap)

    @cached_property
    def p_holm(self) -> Array:
        """Methods by methods."""
        adjusted = np.full((len(self.methods),) * 2, np.nan)
        adjusted[self.pairs] = adjusted[self.pairs[::-1]] = holm(self.differences.p)
        return adjusted

    @property
    def best(self) -> int:
        return int(self.ranks.argmin())

    def leads(self) -> Estimate:
        """The best method's lead over each.

        The data choose the best, so the intervals hold jointly over all pairs (Bonferroni).
        """
        tested = max(1, np.sum(~np.isnan(self.differences.p)))
        return estimate(self.samples[:, [self.best]] - self.samples, self.overlap, LEVEL / tested)

    def leaders(self) -> set[str]:
        """The best method, and those that the tests do not tell from it."""
        if np.isnan(self.means).all():
            return set()
        # Tests on few splits tell little. So failing more than the best is no way to tie with it,
        # and the best of those that failed least still rules out the methods that it beats.
        reliable = np.lexsort([self.ranks, self.failures])[0]
        beaten = (self.p_holm[reliable] < LEVEL) & (self.ranks > self.ranks[reliable])
        beaten |= (self.p_holm[self.best] < LEVEL) | (self.failures > self.failures[self.best])
        return {method for method, out in zip(self.methods, beaten, strict=True) if not out}


def contests(results: Results) -> Iterator[Contest]:
    for key, rows in results.aligned.groupby(CONDITION, sort=False):
        column, methods = pd.factorize(rows["method"], sort=True)
        samples = np.full((rows["repeat"].max() + 1, len(methods)), np.nan)
        samples[rows["repeat"], column] = rows[results.metric]
        condition = dict(zip(CONDITION, key, strict=True))
        yield Contest(condition, list(methods), samples, results.overlap(condition["dataset"]))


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
            *contest.pairs,
            *vars(contest.differences).values(),
            contest.p_holm[contest.pairs],
            strict=True,
        )
    ]
    return pd.DataFrame(
        rows, columns=[*CONDITION, "method", "other", "difference", "low", "high", "p", "p_holm"]
    )


def ranks_within(rows: pd.DataFrame, metric: str) -> pd.Series:
    """Each method's rank over these rows of one dataset."""
    cells = rows.pivot(index=[*CONDITION, "repeat"], columns="method", values=metric)
    return pd.Series(ranks_on_shared_splits(cells.to_numpy(float)), cells.columns)


def mean_ranks(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """Rank the methods that ran on every dataset, over `rows` on each."""
    count, metric = rows["dataset"].nunique(), results.metric
    rows = rows[rows.groupby("method")["dataset"].transform("nunique") == count]
    ranks = pd.DataFrame([ranks_within(own, metric) for _, own in rows.groupby("dataset")])
    mean_rank = ranks.mean().sort_values(kind="stable")
    methods, testable = mean_rank.index, min(ranks.shape) > 1
    means = rows.groupby(["method", "dataset"])[metric].mean().groupby("method").mean(skipna=False)
    return pd.DataFrame(
        {
            "method": [results.names[method] for method in methods],
            "mean_rank": mean_rank.to_numpy(),
            metric: means[methods].to_numpy(),
            "datasets": count,
            "critical_difference": critical_difference(len(methods), count) if testable else np.nan,
            "friedman_p": friedman_p(ranks.to_numpy()) if testable else np.nan,
            "failed": rows[metric].isna().groupby(rows["method"]).sum()[methods].to_numpy(),
        }
    )


def rank_table(results: Results) -> pd.DataFrame:
    by_axis = {sweep: mean_ranks(results, rows) for sweep, rows in results.aligned.groupby("sweep")}
    return pd.concat(by_axis, names=["sweep"]).reset_index(0)

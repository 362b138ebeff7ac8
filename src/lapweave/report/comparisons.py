"""Comparing methods: by paired tests on the splits that they share, and by ranks over datasets."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from lapweave.numerics.arrays import Array
from lapweave.report import statistics
from lapweave.report.ranking import ranks_on_shared_splits
from lapweave.report.results import CONDITION, Results, by_repeat, is_failed
from lapweave.report.statistics import LEVEL, Estimate, corrected_estimate, estimate


@dataclass(frozen=True)
class Comparison:
    """The scores of all methods under one condition, and the paired tests between them."""

    dataset: str
    sweep: str
    value: str
    labeled: str
    methods: list[str]
    samples: Array  # a row per split and a column per method; NaN is a failed cell
    overlap: float  # held-out points per training point
    distinct: float = np.inf  # different held-out sets among the splits
    sign: int = 1  # -1 if lower scores are better

    @cached_property
    def means(self) -> Array:
        """Each leaves out its method's failed splits, so use `ranks` to compare methods."""
        return estimate(self.samples).mean

    @cached_property
    def failures(self) -> Array:
        return np.isnan(self.samples).sum(axis=0)

    @cached_property
    def ranks(self) -> Array:
        return ranks_on_shared_splits(self.sign * self.samples)

    @cached_property
    def pairs(self) -> tuple[Array, ...]:
        """The first and the second method's column, for each pair of methods."""
        return np.triu_indices(len(self.methods), 1)

    def differences(self, corrected: bool = False) -> Estimate:
        """A paired t-test for each of the `pairs`: plain, or corrected as by Nadeau and Bengio."""
        first, second = self.pairs
        return self._estimate(self.samples[:, first] - self.samples[:, second], LEVEL, corrected)

    def _estimate(self, differences: Array, level: float, corrected: bool) -> Estimate:
        if corrected:
            return corrected_estimate(differences, self.overlap, level, self.distinct)
        return estimate(differences, 0, level, self.distinct)

    @cached_property
    def p_holm(self) -> Array:
        """The tests' p-values after Holm's correction, as a symmetric matrix."""
        adjusted = np.full((len(self.methods),) * 2, np.nan)
        adjusted[self.pairs] = adjusted[self.pairs[::-1]] = statistics.holm(self.differences().p)
        return adjusted

    @property
    def best(self) -> int:
        return int(self.ranks.argmin())

    def leads(self, corrected: bool = False) -> Estimate:
        """How far the best method is ahead of each method.

        The best is chosen from the same scores, so the intervals are widened to hold jointly over
        all pairs (Bonferroni's correction).
        """
        tested = max(1, np.sum(~np.isnan(self.differences().p)))
        leads = self.sign * (self.samples[:, [self.best]] - self.samples)
        return self._estimate(leads, LEVEL / tested, corrected)

    def leads_over_others(self, corrected: bool = False) -> Iterator[tuple[int, Estimate]]:
        """`leads` by column, for each other method that shares a split with the best."""
        for other, lead in enumerate(map(Estimate._make, zip(*self.leads(corrected), strict=True))):
            if other != self.best and not np.isnan(lead.mean):
                yield other, lead

    def best_or_tied(self) -> set[str]:
        """The best method, and those that are not significantly worse."""
        if np.isnan(self.means).all():
            return set()
        # Failures leave few splits to test on, and such a test is rarely significant. So a method
        # that fails more often than the best does not tie with it. And in case the best itself
        # fails often, methods are also tested against the best of those that fail least.
        reliable = np.lexsort([self.ranks, self.failures])[0]
        beaten = (self.p_holm[reliable] < LEVEL) & (self.ranks > self.ranks[reliable])
        beaten |= (self.p_holm[self.best] < LEVEL) | (self.failures > self.failures[self.best])
        return {method for method, out in zip(self.methods, beaten, strict=True) if not out}


def compare_methods(results: Results) -> list[Comparison]:
    """A comparison for each condition."""
    comparisons = []
    for (dataset, sweep, value, labeled), rows in results.aligned.groupby(CONDITION, sort=False):
        column, methods = pd.factorize(rows["method"], sort=True)
        samples = by_repeat(rows, column, results.metric)
        design = results.overlap(dataset), results.distinct(dataset), results.describe().sign
        comparisons.append(
            Comparison(dataset, sweep, value, labeled, list(methods), samples, *design)
        )
    return comparisons


def comparison_table(results: Results, comparisons: list[Comparison]) -> pd.DataFrame:
    """comparisons.csv: a row for each pair of methods under each condition."""
    rows = []
    for each in comparisons:
        condition = each.dataset, each.sweep, each.value, each.labeled
        names = np.array([results.names[method] for method in each.methods], object)
        plain, wide = each.differences(), each.differences(corrected=True)
        columns = [*names[np.array(each.pairs)], *plain, each.p_holm[each.pairs]]
        columns += [wide.low, wide.high, wide.p]
        rows += [(*condition, *row) for row in zip(*columns, strict=True)]
    header = [*CONDITION, "method", "other", "difference", "low", "high", "p", "p_holm"]
    return pd.DataFrame(rows, columns=[*header, "corrected_low", "corrected_high", "corrected_p"])


def ranks_on_dataset(results: Results, rows: pd.DataFrame) -> pd.Series:
    """Each method's rank over these rows, which are of one dataset."""
    scores = rows.pivot(index=[*CONDITION, "repeat"], columns="method", values=results.metric)
    oriented = results.describe().sign * scores.to_numpy(float)
    return pd.Series(ranks_on_shared_splits(oriented), scores.columns)


def mean_ranks(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """The ranks of the methods that ran on every dataset in `rows`, averaged over the datasets."""
    metric = results.metric
    count = rows["dataset"].nunique()
    rows = rows[rows.groupby("method")["dataset"].transform("nunique") == count]
    ranks = pd.DataFrame([ranks_on_dataset(results, part) for _, part in rows.groupby("dataset")])
    table = ranks.mean().sort_values(kind="stable").to_frame("mean_rank")
    means = rows.groupby(["method", "dataset"])[metric].mean().groupby("method").mean(skipna=False)
    table[metric] = means.reindex(table.index)
    table = table.assign(datasets=count, critical_difference=np.nan, friedman_p=np.nan)
    if min(ranks.shape) > 1:
        table["critical_difference"] = statistics.critical_difference(len(table), count)
        table["friedman_p"] = statistics.friedman_p(ranks.to_numpy())
    table["failed"] = is_failed(rows).groupby(rows["method"]).sum().reindex(table.index)
    return table.rename_axis("method")


def rank_table(results: Results) -> pd.DataFrame:
    """ranks.csv: the mean ranks along each axis of the sweep."""
    by_axis = {sweep: mean_ranks(results, rows) for sweep, rows in results.aligned.groupby("sweep")}
    return pd.concat(by_axis, names=["sweep"]).rename(results.names, level="method").reset_index()

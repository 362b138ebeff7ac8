"""The entries of a table of means, and which of them are marked as the best.

Bold follows the printed numbers, so that no plain number looks as good as a bold one. Statistical
significance has a mark of its own, which only a bold number can have.
"""

from dataclasses import dataclass

import numpy as np

from lapweave.report.comparisons import Comparison
from lapweave.report.statistics import LEVEL
from lapweave.selection.metric_descriptions import MetricDescription

SIGNIFICANT, PARTIAL = "†", "*"


@dataclass(frozen=True)
class Entry:
    text: str
    deviation: str = ""
    mark: str = ""
    bold: bool = False
    span: int = 1  # in columns
    highlighted: bool = False  # the name of a method that the config highlights

    @property
    def is_number(self) -> bool:
        return self.text[-1:].isdigit()


def printed(score: float, metric: MetricDescription, digits: int | None = None) -> str:
    digits = (1 if metric.is_share else 3) if digits is None else digits
    # A mean often lies exactly between two roundings. The first rounding keeps its last bits, which
    # differ between machines, from deciding which of them is printed.
    number = round(round(float(score) * metric.scale, 7), digits) + 0.0  # which turns -0 into 0
    return f"{number:.{digits}f}" if abs(number) < 1e6 else f"{number:.2e}"


def best_as_printed(
    comparison: Comparison, metric: MetricDescription, digits: int | None = None
) -> set[str]:
    """The methods whose mean prints as the best does, among those that lack the fewest scores."""
    lacking = comparison.failures
    best = np.lexsort([comparison.ranks, lacking])[0]
    texts = [printed(mean, metric, digits) for mean in comparison.means]
    return {
        method
        for method, text, count in zip(comparison.methods, texts, lacking, strict=True)
        if text == texts[best] and count == lacking[best] < len(comparison.samples)
    }


def entries(
    comparison: Comparison, metric: MetricDescription, digits: int | None, with_deviation: bool
) -> dict[str, Entry]:
    """An entry for each method that has a score. One that has no rival is not marked."""
    scored = np.flatnonzero(~np.isnan(comparison.means))
    best = best_as_printed(comparison, metric, digits) if len(scored) > 1 else set()
    found = {}
    for column in scored:
        method, scores = comparison.methods[column], comparison.samples[:, column]
        scores = scores[~np.isnan(scores)]
        rivals = scored[scored != column]
        is_sole_best = best == {method} and column == comparison.best
        mark = PARTIAL if len(scores) < len(comparison.samples) else ""
        if is_sole_best and (comparison.p_holm[column, rivals] < LEVEL).all():
            mark += SIGNIFICANT
        has_deviation = with_deviation and len(scores) > 1
        found[method] = Entry(
            text=printed(comparison.means[column], metric, digits),
            deviation=printed(scores.std(ddof=1), metric, digits) if has_deviation else "",
            mark=mark,
            bold=method in best,
        )
    return found

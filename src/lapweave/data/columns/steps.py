"""How a column of each kind becomes features, on a scale where a number has a variance of 1.

Statistics are taken of sorted values, so that the order of rows does not even change the rounding.
"""

from collections import Counter
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy import sparse

from lapweave.data.columns.column import Column
from lapweave.data.columns.tfidf import Tfidf
from lapweave.numerics.arrays import Array

TAILS = 1.0  # deviations from the median, beyond which a number grows like its logarithm
CATEGORY = 1.0  # the feature that marks a row's category
MISSING = 0.5  # the feature that marks a missing cell
WIDE_VARIANCE = 4.0  # a vector or a text counts as much as this many numbers
RARE_BELOW = 5  # rows, or a twentieth of a small table
MOST_CATEGORIES = 100
CYCLES = (1.0, 7.0, 365.2425)  # a day, a week and a year, in days


def _known(values: Array) -> Array:
    """The values that are not missing, sorted, or a single 0 if all are."""
    known = np.sort(values[~np.isnan(values)])
    return known if len(known) else np.zeros(1)


def _middle(known: Array) -> float:
    return float(known[(len(known) - 1) // 2] + known[len(known) // 2]) / 2


def _enough_rows(n: int) -> float:
    return min(RARE_BELOW, n / 20)


@dataclass(frozen=True, eq=False)
class Filled:
    """Numbers or vectors times a factor, with the median in place of a missing value."""

    medians: Array
    factor: float = 1.0

    @classmethod
    def fit(cls, values: Array, variance: float | None = None) -> Self:
        """With a `variance`, the factor makes the features' variances sum to it."""
        columns = [_known(column) for column in values.reshape(len(values), -1).T]
        medians = np.array([_middle(column) for column in columns])
        total = sum(column.var() for column in columns) if variance else 0
        return cls(medians, float(np.sqrt(variance / total)) if variance and total else 1.0)

    @property
    def width(self) -> int:
        return len(self.medians)

    def __call__(self, values: Array) -> Array:
        values = values.reshape(len(values), -1)
        return self.factor * np.where(np.isnan(values), self.medians, values)


@dataclass(frozen=True)
class Number:
    """A number, centered and scaled, with its tails drawn in so that outliers do not dominate."""

    median: float
    spread: float
    factor: float  # 0 for a constant, which gives no feature
    marks_missing: bool

    @classmethod
    def fit(cls, values: Array) -> Self:
        known = _known(values)
        median = _middle(known)
        # A normal distribution's quartiles are 1.349 deviations apart, and its mean distance from
        # the median is 0.798 deviations. The latter serves where most values are equal.
        quartiles = known[len(known) // 4], known[-1 - len(known) // 4]
        spread = float((quartiles[1] - quartiles[0]) / 1.349 or abs(known - median).mean() / 0.798)
        spread = spread or 1.0
        deviation = np.arcsinh((known - median) / (TAILS * spread)).std()
        factor = float(1 / deviation) if known[0] < known[-1] else 0.0
        gaps = int(np.isnan(values).sum())
        return cls(median, spread, factor, max(2, _enough_rows(len(values))) <= gaps < len(values))

    @property
    def width(self) -> int:
        return bool(self.factor) + self.marks_missing

    def __call__(self, values: Array) -> Array:
        scaled = self.factor * np.arcsinh((values - self.median) / (TAILS * self.spread))
        both = np.column_stack([np.nan_to_num(scaled), MISSING * np.isnan(values)])
        return both[:, [bool(self.factor), self.marks_missing]]


@dataclass(frozen=True)
class Category:
    """A feature for each common category. A rare or new one has none, so all those are alike."""

    names: tuple[str, ...]  # the empty one stands for a missing cell
    rare_share: float  # of the fitted rows
    entries: ClassVar[int] = 1  # that are not zero, in a row

    @classmethod
    def fit(cls, values: Array) -> Self:
        counts = Counter(values.tolist())
        common = [
            name for name, n in counts.items() if _enough_rows(len(values)) <= n < len(values)
        ]
        common.sort(key=lambda name: (-counts[name], name))
        names = tuple(common[:MOST_CATEGORIES])
        return cls(names, 1 - sum(counts[name] for name in names) / len(values))

    @property
    def width(self) -> int:
        return len(self.names)

    def __call__(self, values: Array) -> sparse.csr_array:
        numbering = {name: i for i, name in enumerate(self.names)}
        codes = np.array([numbering.get(name, -1) for name in values.tolist()])
        rows = np.flatnonzero(codes >= 0)
        marks = np.full(len(rows), CATEGORY)
        return sparse.csr_array((marks, (rows, codes[rows])), (len(values), self.width))


@dataclass(frozen=True)
class Boolean:
    """No and yes, as far apart as two categories. A missing cell lies between them."""

    width: int  # 0 for a constant

    def __call__(self, values: Array) -> Array:
        return np.sqrt(2) * CATEGORY * np.nan_to_num(values, nan=0.5)[:, None][:, : self.width]


@dataclass(frozen=True)
class Date:
    """The time as a number, and its place in the day, week and year, each on a circle."""

    time: Number
    periods: tuple[float, ...]  # those that the dates go through at least twice

    @classmethod
    def fit(cls, values: Array) -> Self:
        known = _known(values)
        long_enough = [period for period in CYCLES if known[-1] - known[0] >= 2 * period]
        return cls(Number.fit(values), tuple(p for p in long_enough if np.ptp(known % p) > 1e-6))

    @property
    def width(self) -> int:
        return self.time.width + 2 * len(self.periods)

    def __call__(self, values: Array) -> Array:
        angles = 2 * np.pi * (values[:, None] / self.periods % 1)
        circles = np.nan_to_num(np.hstack([np.cos(angles), np.sin(angles)]))
        # Together, the circles count half as much as the time.
        return np.hstack([self.time(values), circles / np.sqrt(2 * max(1, len(self.periods)))])


Step = Filled | Number | Category | Boolean | Date | Tfidf


def fit_step(column: Column, values: Array) -> Step:
    if values.ndim == 2:
        return Filled.fit(values, min(WIDE_VARIANCE, values.shape[1]))
    if column.kind == "text":
        return Tfidf.fit(values, WIDE_VARIANCE)
    if column.kind == "boolean":
        return Boolean(int(np.ptp(np.nan_to_num(values, nan=0.5)) > 0))
    if column.kind == "category":
        return Category.fit(values)
    return Date.fit(values) if column.kind == "date" else Number.fit(values)

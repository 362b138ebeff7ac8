"""Deciding a claim's hypotheses by their intervals, and predicting the repeats that it needs.

docs/results.md states the rules, and benchmarks/verdicts.py measures how often they err.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from scipy import special

from lapweave.numerics.arrays import Array
from lapweave.report.hypotheses import RANGE, Hypothesis
from lapweave.report.statistics import ROUNDING, corrected_estimate, degrees_of_freedom, estimate

# Fewer repeats than this may all give the same effect by chance, and so hide its spread.
FEWEST_IDENTICAL = 10
# Scores near their ceiling are skewed. This keeps the error rate within the level for a skewness of
# up to 2, that of the exponential distribution. Pairing cancels the skew of like methods.
SKEW_ALLOWANCE = 1.0
POWER = 0.8  # the chance of a decision that `repeats_needed` aims for
ROUND_NUMBERS = np.outer([1, 10, 100, 1000], [1, 1.5, 2, 3, 5, 7]).ravel() * 10


class Outcome(IntEnum):
    """From the worst for a claim to the best. A claim's verdict is its tests' worst outcome."""

    FAILS = 0
    UNDECIDED = 1
    NEGLIGIBLE = 2
    HOLDS = 3

    def __str__(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class Test:
    """A hypothesis, at its share of the claim's level of significance."""

    hypothesis: Hypothesis
    level: float
    distinct: float = np.inf  # different held-out sets among the splits

    @property
    def count(self) -> int:
        return len(self.hypothesis.effects)

    @property
    def effect(self) -> float:
        means = self.hypothesis.effects.mean(axis=0)
        return float(np.abs(means).max() if self.hypothesis.against == RANGE else means[0])

    @cached_property
    def interval(self) -> tuple[Array, Array]:
        found = estimate(self.hypothesis.effects, 0, self._column_level, self.distinct)
        return self._over_columns(found.low, found.high)

    def corrected_interval(self, overlap: float) -> tuple[Array, Array]:
        effects = self.hypothesis.effects
        found = corrected_estimate(effects, overlap, self._column_level, self.distinct)
        return self._over_columns(found.low, found.high)

    @cached_property
    def outcome(self) -> Outcome:
        return Outcome(int(self.outcomes()))

    def outcomes(self) -> Array:
        """The plain interval's outcome in each study, unless skew or ties could explain it."""
        if not self._is_decidable:
            return np.array(Outcome.UNDECIDED)
        plain, cautious = self._judge(*self.interval), self._cautious(np.array(self.count))
        return np.where(plain == cautious, plain, Outcome.UNDECIDED)

    @property
    def note(self) -> str:
        """What a reader could not tell from the outcome, or would not expect from the interval."""
        low, high = self.interval
        if not self.hypothesis.decidable:
            return "some splits failed or have no score"
        if np.isnan(low):
            return "one split gives no interval"
        if self.outcome == Outcome.NEGLIGIBLE and (low > ROUNDING or high < -ROUNDING):
            return f"a {'gain' if low > 0 else 'loss'}, but within the margin"
        if self.outcome == self._judge(low, high):
            return ""
        if self._is_constant.any() and self.count < FEWEST_IDENTICAL:
            return "so few repeats may agree by chance"
        return f"too close to call, for {'tied' if self.hypothesis.paired else 'skewed'} scores"

    def projected(self, counts: Array) -> Array:
        """The outcome that each number of splits would likely give, at this effect and spread."""
        if not self._is_decidable:
            return np.full(len(counts), Outcome.UNDECIDED)
        return self._cautious(counts, POWER)

    def _cautious(self, counts: Array, power: float = 0.5) -> Array:
        """The outcome of an interval that allows for skew and ties, for each number of splits.

        With a `power` over one half, it is wider still, by as much as its center may move.
        """
        effects, n = self.hypothesis.effects, counts[..., None]
        freedom, tail = degrees_of_freedom(n, self.distinct), 1 - self._column_level / 2
        t = special.stdtrit(freedom, tail)
        if not self.hypothesis.paired:
            # Skew moves t's quantiles by an amount of this form (Cornish and Fisher's expansion).
            t = t * (1 + SKEW_ALLOWANCE * special.ndtri(tail) / np.sqrt(n))
        error = effects.std(axis=0, ddof=1) / np.sqrt(n)
        continuity = _steps(effects) / (2 * n)
        half = (t + special.stdtrit(freedom, power)) * error + continuity
        half = np.where(self._is_constant & (n < FEWEST_IDENTICAL), np.inf, half)
        means = effects.mean(axis=0)
        return self._judge(*self._over_columns(means - half, means + half))

    def _judge(self, low: Array, high: Array) -> Array:
        claimed = self.hypothesis
        floor, ceiling = claimed.floor + ROUNDING, claimed.ceiling - ROUNDING
        outcome = np.where((low > floor) & (high < ceiling), Outcome.HOLDS, Outcome.UNDECIDED)
        outcome = np.where((high <= floor) | (low >= ceiling), Outcome.FAILS, outcome)
        if claimed.margin is None:
            return outcome
        is_within = np.maximum(-low, high) <= claimed.margin + ROUNDING
        return np.where(is_within, Outcome.NEGLIGIBLE, outcome)

    def _over_columns(self, low: Array, high: Array) -> tuple[Array, Array]:
        """The effect's interval, from those of the columns along the last axis."""
        if self.hypothesis.against != RANGE:
            return low[..., 0], high[..., 0]
        return np.maximum(low, -high).clip(0).max(axis=-1), np.maximum(high, -low).max(axis=-1)

    @property
    def _column_level(self) -> float:
        """The data choose the widest of a range's gaps, so their intervals must hold jointly."""
        return self.level / int(self.hypothesis.effects.shape[-1])

    @property
    def _is_decidable(self) -> bool:
        return self.hypothesis.decidable and self.count > 1

    @property
    def _is_constant(self) -> Array:
        return np.ptp(self.hypothesis.effects, axis=0) < ROUNDING


def _steps(effects: Array) -> Array:
    """For each column with ties, the smallest gap between its values; for the others, zero."""
    gaps = np.diff(np.sort(effects, axis=0), axis=0)
    is_tie = gaps < ROUNDING
    smallest = np.where(is_tie, np.inf, gaps).min(axis=0)
    return np.where(is_tie.any(axis=0) & ~is_tie.all(axis=0), smallest, 0)


def repeats_needed(tests: Sequence[Test], repeats: int) -> int | None:
    """The smallest round number of repeats that would likely decide the claim, if there is one."""
    candidates = ROUND_NUMBERS[repeats < ROUND_NUMBERS]
    # A test loses the same share of its splits to failures as it did so far.
    outcomes = [test.projected(candidates * test.count / repeats) for test in tests]
    enough = candidates[np.min(outcomes, axis=0) != Outcome.UNDECIDED]
    return int(enough[0]) if len(enough) else None

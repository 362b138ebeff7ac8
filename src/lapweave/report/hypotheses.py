"""What each kind of claim says about the scores, as hypotheses on a mean over the splits.

`curves` has a row per repeat and a column per value of the axis, and no failed cell. `sign`
is -1 for a metric of which lower values are better. A simulation passes many studies at once,
along further axes between those two.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lapweave.config.claims import Claim
from lapweave.numerics.arrays import Array
from lapweave.report.statistics import ROUNDING

RANGE = "its range"  # in the column `against`, for a claim of `steady`


@dataclass(frozen=True)
class Hypothesis:
    """That the mean effect lies strictly between `floor` and `ceiling`."""

    against: str
    # A row per repeat, and one column. For RANGE, each pair of the axis's values has a column, and
    # the effect is the largest of the columns' means in magnitude.
    effects: Array
    floor: float = 0
    ceiling: float = np.inf
    margin: float | None = None  # for a claimed gain: the largest one that is negligible
    paired: bool = True  # the effects are differences within a split, and not the scores themselves
    decidable: bool = True


def against_rival(
    claim: Claim, rival: str, curves: Array, rival_curves: Array, sign: int
) -> Hypothesis:
    if claim.steadier_than:
        effects = _deviation(rival_curves) - _deviation(curves)
    else:
        effects = _mean_or_trend(claim, sign * (curves - rival_curves))
    if claim.alike:
        return Hypothesis(rival, effects, -_just_over(claim.margin), _just_over(claim.margin))
    return Hypothesis(rival, effects, margin=claim.margin)


def on_its_own(claim: Claim, curves: Array, values: list[str], sign: int) -> Iterator[Hypothesis]:
    """The hypotheses of a claim that names no rival."""
    if claim.trend:
        yield Hypothesis(claim.trend, _mean_or_trend(claim, curves), margin=claim.margin)
    elif claim.steady is not None:
        first, second = np.triu_indices(len(values), 1)
        limit = _just_over(claim.margin)
        floor, ceiling = (-np.inf, limit) if claim.steady else (claim.margin, np.inf)
        yield Hypothesis(RANGE, curves[..., first] - curves[..., second], floor, ceiling)
    elif claim.peaks_at is not None:
        is_peak = [claim.is_peak(value) for value in values]
        for column in np.flatnonzero(np.logical_not(is_peak)):
            leads = sign * (curves[..., [is_peak.index(True)]] - curves[..., [column]])
            yield Hypothesis(f"{claim.over} = {values[column]}", leads, margin=claim.margin)
    elif claim.above is not None:
        means = _mean_or_trend(claim, curves)
        yield Hypothesis(f"above {claim.above:g}", means, claim.above, paired=False)
    elif claim.below is not None:
        means = _mean_or_trend(claim, curves)
        yield Hypothesis(f"below {claim.below:g}", means, -np.inf, claim.below, paired=False)


def _mean_or_trend(claim: Claim, curves: Array) -> Array:
    """Each curve's mean or, for a trend, its change in the claimed direction."""
    if claim.trend is None:
        return curves.mean(axis=-1, keepdims=True)
    rise = curves[..., -1:] - curves[..., :1]
    return rise if claim.trend == "rising" else -rise


def _deviation(curves: Array) -> Array:
    return curves.std(axis=-1, ddof=1, keepdims=True)


def _just_over(margin: float) -> float:
    """A strict bound that admits the margin itself, which still counts as no difference."""
    return margin + 2 * ROUNDING

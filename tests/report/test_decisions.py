"""The rules of a verdict, and a quick run of the simulation in benchmarks/verdicts.py."""

import runpy

import numpy as np
import pytest
from project import ROOT
from scipy import stats

from lapweave.report import decisions
from lapweave.report.decisions import Outcome, repeats_needed
from lapweave.report.hypotheses import Hypothesis, on_its_own

SIMULATION = runpy.run_path(str(ROOT / "benchmarks/verdicts.py"))
RUNS = 2000
# A true rate of 5% exceeds this in one simulation of a thousand.
MOST_WRONG = stats.binom.ppf(0.999, RUNS, 0.05) / RUNS


def gain_between(low, high, margin=0.01, repeats=12, **hypothesis):
    """A test whose 95% interval is this one."""
    effects = stats.zscore(np.arange(repeats), ddof=1) * np.sqrt(repeats)
    effects = (low + high) / 2 + effects * (high - low) / 2 / stats.t.ppf(0.975, repeats - 1)
    return decisions.Test(Hypothesis("rival", effects[:, None], margin=margin, **hypothesis), 0.05)


@pytest.mark.parametrize(
    ("low", "high", "margin", "outcome", "note"),
    [
        (0.002, 0.02, 0.01, "holds", ""),
        (-0.02, -0.002, 0.01, "fails", ""),
        (-0.002, 0.02, 0.01, "undecided", ""),
        (-0.02, 0.002, 0.01, "undecided", ""),
        (-0.009, 0.009, 0.01, "negligible", ""),
        (0.002, 0.009, 0.01, "negligible", "a gain, but within the margin"),
        (-0.009, -0.002, 0.01, "negligible", "a loss, but within the margin"),
        (0.002, 0.009, 0, "holds", ""),
        (0, 0, 0, "negligible", ""),
        (0.01, 0.01, 0.01, "negligible", "a gain, but within the margin"),
    ],
)
def test_an_interval_within_the_margin_is_negligible_whatever_its_sign(
    low, high, margin, outcome, note
):
    test = gain_between(low, high, margin)
    assert test.interval == pytest.approx((low, high))
    assert (str(test.outcome), test.note) == (outcome, note)


def test_a_few_identical_repeats_decide_nothing_and_ten_do():
    few, ten = (gain_between(0.1, 0.1, repeats=repeats) for repeats in (3, 10))
    assert (few.outcome, ten.outcome) == (Outcome.UNDECIDED, Outcome.HOLDS)
    assert "by chance" in few.note and repeats_needed([few], 3) == 10


def test_a_threshold_must_be_cleared_by_more_than_skew_could_explain():
    near, far = (gain_between(low, low + 0.1, None, paired=False) for low in (0.001, 0.05))
    assert (near.outcome, far.outcome) == (Outcome.UNDECIDED, Outcome.HOLDS)
    assert "skewed" in near.note


@pytest.mark.parametrize("noise", ["normal", "skewed", "20 scored points", "two scores"])
@pytest.mark.parametrize("kind", SIMULATION["CLAIMS"])
def test_on_its_boundary_a_claim_holds_or_fails_5_times_in_100_at_most(kind, noise):
    for repeats, size in [(2, 1), (7, 1), (5, 2)]:
        rate = SIMULATION["error_rate"](kind, SIMULATION["NOISES"][noise], repeats, size, RUNS)
        assert rate <= MOST_WRONG


@pytest.mark.parametrize(("groups", "repeats"), [(2, 3), (4, 5), (8, 3)])
def test_splits_that_hold_out_the_same_group_give_no_false_certainty(groups, repeats):
    rate = SIMULATION["error_rate_with_groups"]
    assert rate(groups, repeats, RUNS) <= 0.05 < rate(groups, repeats, RUNS, counted=False)


def test_a_gain_as_large_as_the_margin_is_seldom_called_negligible(rng):
    gains = Hypothesis("rival", rng.normal(0.01, 0.005, (5, RUNS, 1)), margin=0.01)
    assert np.mean(decisions.Test(gains, 0.05).outcomes() == Outcome.NEGLIGIBLE) <= 0.05


@pytest.mark.parametrize("values", [5, 10, 20])
@pytest.mark.parametrize("true_range", [0, 0.01])
def test_the_interval_of_a_curves_range_covers_it_95_times_in_100(values, true_range, rng):
    curve = np.linspace(0, true_range, values)
    spread = rng.uniform(0.005, 0.02, values)
    trials = curve + rng.normal(0, 0.05, (500, 10, 1)) + rng.normal(0, spread, (500, 10, values))
    curves = trials.swapaxes(0, 1)
    (steady,) = on_its_own(SIMULATION["claim_of"](steady=True), curves, [""] * values, 1)
    low, high = decisions.Test(steady, 0.05).interval
    assert np.mean((true_range < low) | (high < true_range)) <= 0.05


def test_the_repeats_needed_follow_the_textbooks_power_analysis():
    test = gain_between(-0.02, 0.1, margin=0)
    size = test.effect / test.hypothesis.effects.std(ddof=1)

    def power(n):
        return stats.nct.sf(stats.t.ppf(0.975, n - 1), n - 1, size * np.sqrt(n))

    assert repeats_needed([test], 12) == 50 and power(30) < 0.8 < power(50)
    assert repeats_needed([gain_between(-0.1, 0.1, margin=0)], 12) is None


def test_the_repeats_needed_decide_most_claims():
    assert SIMULATION["rerun_undecided"](0.005, 1, 10, 200)["then decided"] > 75

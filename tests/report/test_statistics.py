import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lapweave.config.figures import Figure
from lapweave.config.schema import Config
from lapweave.report.claims import verdicts
from lapweave.report.comparisons import Comparison, compare_methods, comparison_table, rank_table
from lapweave.report.figures.curves import curves as curves_figure
from lapweave.report.figures.figure_data import FigureData
from lapweave.report.finding import finding
from lapweave.report.manifest import DatasetRecord, Manifest
from lapweave.report.ranking import ranks_on_shared_splits
from lapweave.report.results import CELL, Results, on_shared_splits
from lapweave.report.statistics import (
    critical_difference,
    estimate,
    friedman_p,
    holm,
)
from lapweave.report.summary import published_table, summary_table

CURVES = {"good": [0.8, 0.9, 0.85], "twin": [0.8, 0.9, 0.85], "flat": [0.7, 0.7, 0.7]}


def manifest_of(datasets, held_out=0, **experiment):
    """Only the part of a manifest that the statistics read."""
    return Manifest.model_construct(
        experiment="e",
        metrics=["accuracy"],
        config=Config(experiments={"e": {"datasets": list(datasets), **experiment}}),
        datasets=dict.fromkeys(datasets, DatasetRecord.model_construct(held_out=held_out)),
    )


def results_of(claims=(), datasets=("d",), held_out=0):
    """Splits differ far more than methods do, so only a paired test tells the methods apart."""
    rng = np.random.default_rng(0)
    luck = np.linspace(-0.1, 0.1, 10)
    rows = [
        (
            dataset,
            method,
            "k",
            str(k),
            "5",
            repeat,
            mean + luck[repeat] + rng.normal(0, 0.002),
            "ok",
            "",
        )
        for dataset in datasets
        for method, curve in CURVES.items()
        for k, mean in enumerate(curve, 1)
        for repeat in range(10)
    ]
    columns = [*CELL, "accuracy", "status", "marks"]
    manifest = manifest_of(datasets, held_out, claims=claims)
    return Results(pd.DataFrame(rows, columns=columns), manifest, pd.DataFrame())


def results_from(curves, claims=(), **experiment):
    """From {(dataset, method): repeats by values}, in which NaN is a failed cell."""
    rows = [
        (dataset, method, "k", str(k), "5", repeat, score, "failed: x" if np.isnan(score) else "ok")
        for (dataset, method), scores in curves.items()
        for (repeat, k), score in np.ndenumerate(np.reshape(scores, (len(scores), -1)))
    ]
    scores = pd.DataFrame(rows, columns=[*CELL, "accuracy", "status"]).assign(marks="", unreached=0)
    manifest = manifest_of([dataset for dataset, _ in curves], claims=claims, **experiment)
    return Results(scores, manifest, pd.DataFrame())


def with_picky(lead, claims=(), kept=4, **experiment):
    """`picky` has that lead over `honest` on the easiest splits, and fails on the others."""
    honest = np.linspace(0.9, 0.5, 12)
    picky = np.where(np.arange(12) < kept, honest + lead, np.nan)
    weak = honest - 0.05 + 0.001 * (np.arange(12) % 2)
    curves = {("d", "honest"): honest, ("d", "picky"): picky, ("d", "weak"): weak}
    return results_from(curves, claims, **experiment)


def test_intervals_and_tests_are_students(rng):
    a, b = rng.normal(size=(2, 12))
    ours, theirs = estimate(a - b), stats.ttest_rel(a, b)
    assert (ours.p, ours.low, ours.high) == pytest.approx(
        (theirs.pvalue, *theirs.confidence_interval())
    )


def test_overlapping_test_sets_widen_the_interval_as_nadeau_and_bengio_say(rng):
    samples, overlap = rng.normal(size=5), results_of(held_out=0.1).overlap("d")
    plain, corrected = estimate(samples), estimate(samples, overlap)
    assert (corrected.high - corrected.low) / (plain.high - plain.low) == pytest.approx(
        np.sqrt(1 + 5 / 9)
    )


def test_holm_steps_down_and_skips_what_could_not_be_tested():
    np.testing.assert_allclose(
        holm(np.array([0.04, np.nan, 0.01, 0.03, 0.9])), [0.09, np.nan, 0.04, 0.09, 0.9]
    )


def test_ranks_follow_friedman_and_nemenyi():
    assert critical_difference(4, 14) == pytest.approx(2.569 * np.sqrt(20 / 84), abs=1e-3)
    results = results_of(datasets="abcde")
    means, table = results.scores.pivot_table("accuracy", "dataset", "method"), rank_table(results)
    assert table.set_index("method")["mean_rank"]["flat"] == 3
    assert table["friedman_p"].iloc[0] == pytest.approx(
        stats.friedmanchisquare(*means.T.to_numpy()).pvalue
    )


def test_the_best_method_ties_with_those_that_the_tests_do_not_tell_from_it():
    assert compare_methods(results_of())[0].best_or_tied() == {"good", "twin"}


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ({"beats": ["flat"]}, "holds"),
        ({"beats": ["flat", "twin"]}, "negligible"),
        ({"method": ["flat"], "beats": ["good"]}, "fails"),
        ({"beats": ["good"]}, "negligible"),
        ({"alike": ["twin"]}, "holds"),
        ({"alike": ["flat"]}, "fails"),
        ({"method": ["flat"], "steadier_than": ["good"]}, "holds"),
        ({"steadier_than": ["flat"]}, "fails"),
        ({"steady": True}, "fails"),
        ({"method": ["flat"], "steady": True}, "holds"),
        ({"trend": "rising"}, "holds"),
        ({"trend": "rising", "within": [2, 3]}, "fails"),
        ({"trend": "falling", "beats": ["flat"]}, "fails"),
        ({"peaks_at": 2}, "holds"),
        ({"peaks_at": 3}, "fails"),
        ({"above": 0.5}, "holds"),
        ({"below": 0.5}, "fails"),
        ({"beats": ["flat"], "within": [7, 9]}, "undecided"),
        ({"steady": True, "within": [1, 1]}, "undecided"),
        ({"peaks_at": 3, "within": [1, 2]}, "undecided"),
    ],
)
def test_claims_get_the_verdicts_that_the_scores_support(claim, verdict):
    assert set(verdicts(results_of([{"method": ["good"], "over": "k"} | claim]))["verdict"]) == {
        verdict
    }


def test_a_verdict_gives_its_effect_and_interval():
    (row,) = verdicts(results_of([{"method": ["good"], "beats": ["flat"]}])).itertuples()
    assert 0.145 < row.low < row.effect < row.high < 0.155


def test_a_claim_takes_the_worst_outcome_of_its_tests(rng):
    noise = rng.normal(0, 0.002, 10)
    rivals = {"worse": -0.1, "same": 0, "noisy": 50 * (noise - noise.mean()), "better": 0.1}
    curves = {("d", name): 0.7 + lead + noise for name, lead in rivals.items()}
    claims = [{"method": ["m"], "beats": list(rivals)[:count]} for count in range(1, 5)]
    judged = verdicts(results_from(curves | {("d", "m"): np.full(10, 0.7)}, claims))
    outcomes = ["holds", "negligible", "undecided", "fails"]
    assert judged["outcome"].tail(4).tolist() == judged["verdict"].unique().tolist() == outcomes
    assert (judged["repeats_needed"].notna() == (judged["verdict"] == "undecided")).all()


@pytest.mark.parametrize("held_out", [0, 0.2])
def test_every_table_has_the_plain_interval_and_the_corrected_one_beside_it(held_out):
    results = results_of(
        [{"method": ["flat"], "beats": ["good"], "within": [1, 1], "over": "k"}], held_out=held_out
    )
    scores = results.scores.query("value == '1'").pivot(index="repeat", columns="method")[
        "accuracy"
    ]
    results.scores[["n_labeled", "unreached"]] = 0
    summary = summary_table(results).rename(columns=lambda name: name.removeprefix("accuracy_"))
    lead = scores["flat"] - scores["good"]
    compared = comparison_table(results, compare_methods(results))
    for table, samples in [(summary, scores["good"]), (compared, lead), (verdicts(results), lead)]:
        row = table.iloc[0]
        assert (row.low, row.high) == pytest.approx(
            stats.ttest_1samp(samples, 0).confidence_interval()
        )
        widening = (row.corrected_high - row.corrected_low) / (row.high - row.low)
        assert widening == pytest.approx(np.sqrt(1 + 10 / 4) if held_out else np.nan, nan_ok=True)


def test_a_skipped_rival_is_listed_and_not_counted():
    claims = [
        {"method": ["good"], "beats": rivals} for rivals in (["flat", "twin"], "flat", "twin")
    ]
    results = results_of(claims)
    is_twin = results.scores["method"] == "twin"
    results.scores.loc[is_twin, ["accuracy", "status"]] = np.nan, "skipped: too large"
    judged = verdicts(results)
    assert judged["outcome"].tolist() == ["holds", "skipped", "holds", "skipped"]
    assert judged["verdict"].tolist() == ["holds"] * 3 + ["skipped"]
    assert judged["low"][0] == judged["low"][2]


def test_a_joint_sweep_has_a_peak_but_no_trend():
    about = {"method": ["good"], "over": "k x t"}
    results = results_of([about | {"peaks_at": f"{k} x 1e-3"} for k in (2, 3)])
    results.scores["sweep"] += " x t"
    results.scores["value"] += " x 0.001"
    assert verdicts(results)["verdict"].unique().tolist() == ["holds", "fails"]
    with pytest.raises(ValueError, match="has no order"):
        results_of([about | {"trend": "rising"}])


def test_a_lower_loss_is_better_but_thresholds_and_trends_are_literal():
    holding = [
        {"method": ["flat"], "beats": ["good"]},
        {"method": ["flat"], "beats": ["good"], "trend": "rising"},
        {"method": ["good"], "peaks_at": 1},
        {"method": ["good"], "trend": "rising"},
        {"method": ["flat"], "below": 0.9},
    ]
    results = results_of([claim | {"over": "k"} for claim in holding])
    results.scores = results.scores.rename(columns={"accuracy": "log_loss"})
    results.manifest.metrics = ["log_loss"]
    assert set(verdicts(results)["verdict"]) == {"holds"}
    first = compare_methods(results)[0]
    assert first.best_or_tied() == {"flat"} and (first.leads().mean >= 0).all()
    assert rank_table(results)["method"][0] == "flat"


def test_noise_does_not_make_a_flat_curve_unsteady(rng):
    flat = {(f"d{i}", "m"): rng.normal(0.8, 0.02, (10, 20)) for i in range(20)}
    claims = [
        {"method": ["m"], "over": "k", "steady": steady, "margin": 1e-6, "datasets": [dataset]}
        for dataset, _ in flat
        for steady in (True, False)
    ]
    outcomes = verdicts(results_from(flat, claims))["verdict"].to_numpy().reshape(-1, 2)
    assert ((outcomes[:, 0] == "fails") == (outcomes[:, 1] == "holds")).all()
    assert (outcomes[:, 0] == "fails").sum() <= 4  # at a rate of 5%, more has a chance of 0.3%


def test_a_noisy_value_between_the_best_and_the_worst_keeps_steady_undecided():
    wobble = np.tile([-0.1, 0.1], 5)
    curve = np.column_stack([np.full(10, 0.8), 0.801 + wobble, np.full(10, 0.802)])
    claims = [{"method": ["m"], "over": "k", "steady": True}]
    assert verdicts(results_from({("d", "m"): curve}, claims))["verdict"].item() == "undecided"


def test_the_leads_of_a_best_that_the_data_chose_are_covered_95_times_in_100(rng):
    methods = list("abcdefgh")
    leads = [
        Comparison("d", "k", "1", "5", methods, trial, 0).leads()
        for trial in rng.normal(size=(300, 10, 8))
    ]
    assert np.mean([(lead.low > 0).any() for lead in leads]) <= 0.05


def test_friedmans_test_allows_for_ties_as_scipy_does(rng):
    means = rng.integers(6, 9, (7, 4)) / 10
    curves = {(f"d{d}", f"m{m}"): [mean] for (d, m), mean in np.ndenumerate(means)}
    assert rank_table(results_from(curves))["friedman_p"].iloc[0] == pytest.approx(
        stats.friedmanchisquare(*means.T).pvalue
    )
    assert friedman_p(np.full((3, 2), 1.5)) == 1


def test_without_failures_ranks_are_those_of_the_means(rng):
    for samples in rng.integers(0, 3, (50, 2, 6)) / 4:
        assert (ranks_on_shared_splits(samples) == stats.rankdata(-samples.mean(axis=0))).all()


def test_a_failing_method_passes_only_those_it_beats_and_reorders_no_others(rng):
    for samples in rng.uniform(size=(200, 6, 5)):
        samples[rng.permutation(6)[: rng.integers(1, 7)], 0] = np.nan
        ranks, shared = ranks_on_shared_splits(samples), ~np.isnan(samples[:, 0])
        assert (stats.rankdata(ranks[1:]) == stats.rankdata(-samples[:, 1:].mean(axis=0))).all()
        totals = samples[shared].sum(axis=0)
        assert (totals[0] > totals[ranks > ranks[0]]).all()


@pytest.mark.parametrize("lead", [0, -0.01])
def test_a_method_that_fails_on_its_hard_splits_is_not_best(lead):
    results = with_picky(lead)
    (comparison,) = compare_methods(results)
    assert comparison.means.argmax() == 1 and comparison.best_or_tied() == {"honest"}
    assert rank_table(results)["method"].tolist() == ["honest", "picky", "weak"]
    assert finding(results, compare_methods(results)) == [
        "On d, honest is best (accuracy 70.0%). "
        "picky failed in 8 of 12 cells, so comparisons use only its other cells."
    ]


def test_a_lead_on_one_split_does_not_erase_the_others_comparison():
    results = with_picky(0.01, kept=1)
    (comparison,) = compare_methods(results)
    assert comparison.best_or_tied() == {"picky", "honest"}
    (sentences,) = finding(results, compare_methods(results))
    assert "of those that failed least, honest is best" in sentences
    assert "picky leads on the splits where it did not fail" in sentences


def test_a_method_that_fails_on_a_whole_dataset_is_last_there():
    curves = {("a", "x"): [0.9], ("a", "y"): [0.8], ("b", "x"): [np.nan], ("b", "y"): [0.1]}
    assert rank_table(results_from(curves))["mean_rank"].tolist() == [1.5, 1.5]


def test_methods_that_share_no_dataset_have_no_ranks():
    assert rank_table(results_from({("a", "x"): [0.9], ("b", "y"): [0.1]})).empty


def test_the_easy_splits_alone_support_no_claim_and_no_published_difference():
    claims = [{"method": ["picky"], "above": 0.7}, {"method": ["picky"], "beats": ["honest"]}]
    results = with_picky(0, claims, published={"picky": {"d": 20}})
    judged = verdicts(results)
    assert judged["verdict"].tolist() == ["undecided"] * 2 and (judged["splits"] == 4).all()
    assert "failed" in judged["note"][0] and np.isnan(judged["repeats_needed"][0])
    assert published_table(results)["difference"].isna().all()


def test_rivals_are_compared_at_the_values_that_both_have():
    curves = {("d", "short"): np.tile([0.5, 0.6], (3, 1)), ("d", "long"): [[0.5, 0.6, 0.9]] * 3}
    claims = [{"method": ["short"], "over": "k", "steadier_than": ["long"]}]
    assert verdicts(results_from(curves, claims))["effect"].item() == pytest.approx(0)


def test_a_figure_shows_only_means_over_the_same_splits():
    figure = curves_figure(FigureData(with_picky(0), Figure(kind="curves"), None))
    assert [line.get_ydata()[0] for line in figure.axes[0].lines] == pytest.approx([70, 65.05])
    assert "picky [8 failed]" in [text.get_text() for text in figure.legends[0].texts]
    both_fail = {("d", "x"): [np.nan, 0.5, 0.6], ("d", "y"): [0.9, 0.5, np.nan]}
    assert on_shared_splits(results_from(both_fail).scores)["repeat"].tolist() == [1, 1]


@pytest.mark.parametrize("methods", [2, 3, 10, 200])
def test_the_critical_difference_follows_scipys_studentized_range(methods):
    q = stats.studentized_range.ppf(0.95, methods, np.inf)
    expected = q * np.sqrt(methods * (methods + 1) / (12 * 7))
    assert critical_difference(methods, 7) == pytest.approx(expected, rel=1e-10)

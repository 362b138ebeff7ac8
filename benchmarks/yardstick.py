"""`auto` beside the best peer in each case, as Markdown tables for the manual.

    STUDY="lapweave run workflow/studies/auto.yaml --cores 2 --"
    $STUDY results/design-images{,-many-classes,-random}/scores.csv \\
        results/design-{tables,tables-random,sentences,graphs,graphs-public}/scores.csv
    $STUDY results/aside-{images,tables,tables-random,sentences-random}/scores.csv
    python benchmarks/yardstick.py

A case is a dataset with one amount of labels, and its errors are means over the splits. Its best
peer is chosen in hindsight, and so is that peer's view. A peer that saw hidden labels, or failed on
a split of the case, does not compete.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

CASE = ["group", "kind", "draw", "dataset", "labeled"]
GROUPS = {"design": "design", "aside": "set aside"}
FLOOR = 1.0  # in percent; without it, one error against none would decide a geometric mean
BEHIND = 2.0  # in points
WORST = 8
TRUE_SIZES = "poisson_mbo_true_sizes"


def read_scores(results):
    """The rows of the study's experiments, whose names are GROUP-KIND and perhaps more."""
    tables = []
    for file in sorted(f for group in GROUPS for f in results.glob(f"{group}-*/scores.csv")):
        group, kind, *more = file.parent.name.split("-")
        official = "public" in more or (kind == "sentences" and not more)
        draw = "at random" if "random" in more else "official" if official else "per class"
        table = pd.read_csv(file, dtype={"value": str, "marks": str})
        tables.append(table.assign(group=GROUPS[group], kind=kind, draw=draw))
    if not tables:
        raise SystemExit(f"{results} has no scores of workflow/studies/auto.yaml; run it first")
    return pd.concat(tables, ignore_index=True)


def mean_errors(scores):
    """A row per case and method, with the error in percent; NaN if any split failed."""
    rows = scores.assign(
        method=scores["method"] + (" (" + scores["value"] + ")").fillna(""),
        error=100 * (1 - scores["accuracy"].where(scores["status"] == "ok")),
        marked=scores["marks"].notna(),
    )
    means = rows.groupby([*CASE, "method"]).agg(
        error=("error", lambda errors: errors.mean(skipna=False)), marked=("marked", "any")
    )
    return means.reset_index()


def against_best_peer(errors):
    """A row per case. Where `auto` failed, its error counts as 100%."""
    is_auto = errors["method"] == "auto"
    peers = errors[~is_auto & ~errors["marked"]].dropna(subset="error")
    best = peers.loc[peers.groupby(CASE)["error"].idxmin()]
    best = best.rename(columns={"method": "peer", "error": "peer_error"})
    cases = errors.loc[is_auto, [*CASE, "error"]].fillna({"error": 100}).merge(best, on=CASE)
    return cases.assign(
        ratio=floored_ratio(cases["error"], cases["peer_error"]),
        behind=(cases["error"] - cases["peer_error"]).round(6),
    )


def floored_ratio(errors, others):
    return np.maximum(errors, FLOOR) / np.maximum(others, FLOOR)


def geometric_mean(ratios):
    return np.exp(np.log(ratios).mean())


def summary(cases):
    yield "datasets", "data", "labels", "cases", "geometric mean", "median", "behind"
    for group, own in cases.groupby("group"):
        for (kind, draw), part in [*own.groupby(["kind", "draw"]), (("**all**", ""), own)]:
            ratios = f"{geometric_mean(part['ratio']):.2f}", f"{part['ratio'].median():.2f}"
            yield group, kind, draw, len(part), *ratios, f"{(part['behind'] > BEHIND).mean():.0%}"


def worst_cases(cases):
    yield "datasets", "case", "`auto`", "best peer", "which"
    for case in cases[cases["behind"] > 0].nlargest(WORST, "behind").itertuples():
        yield case.group, name_of(case), f"{case.error:.1f}", f"{case.peer_error:.1f}", case.peer


def against_true_sizes(cases, errors):
    yield "case", "`auto`", "`poisson_mbo`, true sizes", "ratio"
    oracle = errors.loc[errors["method"] == TRUE_SIZES, [*CASE, "error"]]
    both = cases.merge(oracle.rename(columns={"error": "oracle"}), on=CASE).query(
        "dataset in ['digits', 'usps', 'fashion_mnist'] and draw == 'per class' and labeled <= 3"
    )
    both["ratio"] = floored_ratio(both["error"], both["oracle"])
    for case in both.itertuples():
        yield name_of(case), f"{case.error:.1f}", f"{case.oracle:.1f}", f"{case.ratio:.2f}"
    if len(both):
        yield "geometric mean", "", "", f"{geometric_mean(both['ratio']):.2f}"


def accuracies(cases):
    yield "case", "`auto`", "best peer", "which"
    for case in cases[cases["kind"].isin(["sentences", "graphs"])].itertuples():
        yield name_of(case), f"{100 - case.error:.1f}", f"{100 - case.peer_error:.1f}", case.peer


def failures(errors):
    yield "case", "method"
    for case in errors[errors["error"].isna()].itertuples():
        yield name_of(case), case.method


def name_of(case):
    return f"`{case.dataset}`, {case.labeled} {case.draw}"


def print_table(title, rows):
    header, *body = rows
    if body:
        print(f"{title}\n")
        for row in (header, ["---"] * len(header), *body):
            print("|", " | ".join(map(str, row)), "|")
        print()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("results", nargs="?", type=Path, default=Path("results"))
    errors = mean_errors(read_scores(parser.parse_args().results))
    cases = against_best_peer(errors)
    print_table(
        f"`auto`'s error over the best peer's, with errors under {FLOOR:g}% counted as {FLOOR:g}%, "
        f"and the share of cases in which it is over {BEHIND:g} points behind:",
        summary(cases),
    )
    print_table(
        "The cases in which it is furthest behind, as errors in percent:", worst_cases(cases)
    )
    print_table(
        "Errors in percent, beside a peer that is told the true class sizes:",
        against_true_sizes(cases, errors),
    )
    print_table("Accuracy in percent on sentences and graphs:", accuracies(cases))
    print_table("Failed on some split; for `auto` the case counts as all wrong:", failures(errors))


if __name__ == "__main__":
    main()

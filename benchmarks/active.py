"""The default acquisition beside random labels and GraphLearning's rules, as Markdown tables.

    lapweave run workflow/studies/active.yaml --cores 2
    python benchmarks/active.py

Errors are those after the last round, as means over the repeats. GraphLearning's best rule is
chosen in hindsight: one for all datasets, and one for each. A rule that failed on a repeat does
not compete on that dataset, and the best of the others stands in for it. A dataset on which
all of them failed is left out of their mean.
"""

import argparse
from pathlib import Path

import pandas as pd
from yardstick import FLOOR, GROUPS, geometric_mean, print_table

PROTOCOLS = "classes", "laplace", "pools", "noisy"
DEFAULT = "auto/default"
FLOORS = FLOOR, 0.1  # in percent. The default makes no error on some datasets, so the floor matters


def last_errors(file):
    """Datasets by methods, in percent; NaN if any repeat failed."""
    rows = pd.read_csv(file).query("value == value.max()")
    errors = 100 * (1 - rows["accuracy"].where(rows["status"] == "ok"))
    by_case = errors.groupby([rows["dataset"], rows["method"]])
    return by_case.agg(lambda repeats: repeats.mean(skipna=False)).unstack()


def rivals(errors):
    """The errors to compare with, by name."""
    yield from errors.filter(regex="^auto/(?!default|gl_)").items()
    for model in "auto", "gl_laplace":
        rules = errors.filter(like=f"{model}/gl_")
        if not rules.empty:
            each = rules.min(axis=1)
            rules = rules.apply(pd.Series.fillna, value=each)
            best = rules.clip(lower=FLOOR).apply(geometric_mean).idxmin()
            yield f"{best}, the best rule", rules[best]
            yield f"{model}, the best rule for each", each


def comparison(errors):
    ours = errors[DEFAULT].fillna(100)
    yield "", *(f"`{name}`" for name in errors.index), *(f"ratio, floor {f:g}%" for f in FLOORS)
    for name, theirs in [(DEFAULT, ours), *rivals(errors)]:
        ratios = (ours.clip(lower=floor) / theirs.clip(lower=floor) for floor in FLOORS)
        means = (f"{geometric_mean(ratio):.2f}" for ratio in ratios)
        yield name, *(f"{error:.1f}" for error in theirs), *means


def on_noisy_tables(errors):
    errors = errors[[DEFAULT, "auto/random", "auto/uncertainty"]]
    yield "dataset", *errors, "points behind the better"
    for name, (ours, *others) in errors.iterrows():
        yield f"`{name}`", *(f"{e:.1f}" for e in (ours, *others)), f"{ours - min(others):+.1f}"


def failures(errors):
    yield "dataset", "method"
    for method, column in errors.items():
        yield from ((dataset, method) for dataset in column.index[column.isna()])


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("results", nargs="?", type=Path, default=Path("results"))
    results = parser.parse_args().results
    if not any((results / f"{group}-classes" / "scores.csv").exists() for group in GROUPS):
        raise SystemExit(f"{results} has no scores of workflow/studies/active.yaml; run it first")
    for group, called in GROUPS.items():
        files = {name: results / f"{group}-{name}" / "scores.csv" for name in PROTOCOLS}
        errors = {name: last_errors(file) for name, file in files.items() if file.exists()}
        if "classes" in errors:
            both = pd.concat([errors["classes"], errors.get("laplace")], axis=1)
            print_table(f"Errors on the rows not asked ({called}):", comparison(both))
            print_table("Failed on some repeat:", failures(both))
        if "pools" in errors:
            title = f"Errors on the half that could not be asked ({called}):"
            print_table(title, comparison(errors["pools"]))
        if "noisy" in errors:
            print_table(f"Errors on noisy tables ({called}):", on_noisy_tables(errors["noisy"]))


if __name__ == "__main__":
    main()

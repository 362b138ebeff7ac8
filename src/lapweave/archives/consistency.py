"""Checking that an experiment's tables follow from its scores, by computing them again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import starmap
from pathlib import Path

import numpy as np
import pandas as pd

from lapweave._utils.errors import InputError
from lapweave._utils.spreadsheets import read_csv
from lapweave.archives.differences import differences
from lapweave.archives.score_tables import differing_tables
from lapweave.report.comparisons import compare_methods
from lapweave.report.hypotheses import RANGE
from lapweave.report.results import CONDITION, TEXT_COLUMNS, Results, is_failed
from lapweave.report.statistics import STATISTICS_VERSION
from lapweave.report.summary import published_table
from lapweave.report.writing import statistics_tables

TOLERANCE = 1e-6
# Version 1 took p-values from unrounded scores, which with few splits can change them this much.
OLD_P_TOLERANCE = 1e-3
# scores.csv keeps ten digits, so a mean at the edge between two roundings may have been printed as
# either. Rounded tables are therefore computed twice, with the scores shifted up and down by this.
SHIFTS = (2e-10, -2e-10)
# The columns that version 1 of the statistics did not write.
NEW_COLUMNS = {
    "ranks": {"failed"},
    "published": {"failed"},
    "verdicts": {"splits", "metric", "margin", "repeats_needed", "note"},
}


@dataclass(frozen=True)
class Mismatch:
    file: str
    detail: str
    expected: bool = False  # an earlier version of the statistics computed this differently


def mismatches(results: Results, folder: Path) -> Iterator[Mismatch]:
    """How the tables in a folder differ from those that its scores give."""
    manifest, scores = results.manifest, results.scores
    if manifest.statistics > STATISTICS_VERSION:
        raise InputError(f"{folder.name} was made by a newer lapweave; upgrade to check it")
    if (manifest.cells, manifest.failed) != (len(scores), is_failed(scores).sum()):
        yield Mismatch("manifest.json", "its counts of cells do not match the scores")
    if len(_files(folder, "scores")) > 1:
        yield Mismatch("scores.csv.gz", "there are two tables of scores")

    comparisons = compare_methods(results)
    is_old = manifest.statistics < STATISTICS_VERSION
    for name, table in statistics_tables(results, comparisons).items():
        files = _files(folder, name)
        if table is None:
            yield from (Mismatch(file.name, "the config asks for no such table") for file in files)
            continue
        if not files:
            yield Mismatch(f"{name}.csv", "it is missing")
        candidates = _published_either_way(results) if name == "published" else [table]
        for file in files:
            yield from _compare_csv(results, file, candidates, is_old)
    yield from starmap(Mismatch, differing_tables(results, folder))


def _files(folder: Path, name: str) -> list[Path]:
    return [file for file in (folder / f"{name}.csv", folder / f"{name}.csv.gz") if file.exists()]


def _published_either_way(results: Results) -> list[pd.DataFrame]:
    shifted = (results.scores.assign(accuracy=results.scores["accuracy"] + by) for by in SHIFTS)
    return [published_table(replace(results, scores=scores)) for scores in shifted]


def _with_corrected_intervals(table: pd.DataFrame) -> pd.DataFrame:
    """The table as version 1 wrote it, with Nadeau and Bengio's numbers in place of the plain."""
    corrected = table.filter(regex="corrected_(low|high|p)$")
    renamed = corrected.rename(columns=lambda column: "".join(column.rsplit("corrected_", 1)))
    plain = table.drop(columns=corrected.columns)
    return plain.assign(**renamed.fillna(plain))


def _compare_csv(
    results: Results, file: Path, candidates: list[pd.DataFrame], is_old: bool
) -> Iterator[Mismatch]:
    """An entry of the file is right if it matches that of any candidate."""
    name = file.name.partition(".")[0]
    saved = read_csv(file, TEXT_COLUMNS)
    if is_old and not saved.columns.str.contains("corrected_low").any():
        candidates = [_with_corrected_intervals(table) for table in candidates]
    required = set(candidates[0]).difference(NEW_COLUMNS.get(name, ()) if is_old else ())
    if not required <= set(saved) <= {*candidates[0], *TEXT_COLUMNS}:
        yield Mismatch(file.name, "it does not have the expected columns")
        return
    if name == "ranks" and is_old and _has_gaps(results):
        # Version 1 ordered these rows differently, and left out a method that failed on a dataset.
        candidates = [saved[["sweep", "method"]].merge(table) for table in candidates]
    fresh = candidates[0]
    if len(saved) != len(fresh):
        yield Mismatch(file.name, f"it has {len(saved)} rows, but the scores give {len(fresh)}")
        return
    for column in fresh.columns.intersection(saved.columns, sort=False):
        tolerance = OLD_P_TOLERANCE if is_old and column in ("p", "p_holm") else TOLERANCE
        wrong = np.all([differences(saved[column], t[column]) > tolerance for t in candidates], 0)
        if name == "summary" and column in results.options:
            # In scores.csv, an option that is null looks like one that was not set.
            wrong &= saved[column].notna().to_numpy()
        if not wrong.any():
            continue
        expected = wrong & (
            is_old and _changed_since_version_1(results, name, column, saved, fresh)
        )
        for rows, is_expected in ((wrong & ~expected, False), (expected, True)):
            if rows.any():
                row = rows.argmax()
                old, new = (_printed(table[column][row]) for table in (saved, fresh))
                detail = f"line {row + 2} has {old} in the column `{column}`, but this version"
                yield Mismatch(file.name, f"{detail} of lapweave computes {new}", is_expected)


def _printed(entry: object) -> str:
    return f"{entry:.8g}" if isinstance(entry, float) else str(entry)


def _changed_since_version_1(
    results: Results, name: str, column: str, saved: pd.DataFrame, fresh: pd.DataFrame
) -> pd.Series | bool:
    """The rows of a column that version 1 of the statistics may have computed differently."""
    match name, column:
        case "ranks", "friedman_p":
            return True
        case ("ranks", "mean_rank" | "critical_difference") | ("verdicts", "effect"):
            return _has_gaps(results)
        case "published", "difference":
            return fresh["failed"] > 0
        case "comparisons", "p_holm":
            return fresh["dataset"].map(results.overlap) > 0
        case "verdicts", "low" | "high":
            return (fresh["against"] == RANGE) | _has_gaps(results)
        case "verdicts", "verdict" | "outcome":
            revised = (fresh["outcome"] == "negligible") | (fresh["note"] != "")
            revised |= fresh["against"] == RANGE
            revised |= (saved["outcome"] == "undecided") & fresh["dataset"].map(results.overlap).gt(
                0
            )
            return revised.groupby(fresh["claim"]).transform("any") | _has_gaps(results)
    return False


def _has_gaps(results: Results) -> bool:
    """Whether some method lacks a split or a setting that another has on the same dataset."""
    rows = results.aligned
    present = rows.groupby(CONDITION)["method"].transform("nunique")
    lacking = present < rows.groupby("dataset")["method"].transform("nunique")
    return bool(lacking.any() or (rows["status"] != "ok").any())

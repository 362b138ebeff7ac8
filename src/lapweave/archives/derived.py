"""Checking that an experiment's tables follow from its scores, by deriving them again."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd

from lapweave._utils.errors import InputError
from lapweave._utils.spreadsheets import read_csv
from lapweave.archives.cells import gaps
from lapweave.report.claims import RANGE
from lapweave.report.comparisons import Contest, contests
from lapweave.report.latex import latex
from lapweave.report.results import CONDITION, TEXT, Results
from lapweave.report.statistics import EDITION
from lapweave.report.summary import beside_published
from lapweave.report.tables import Table, legend, tables
from lapweave.report.writing import derived_sheets

TOLERANCE = 1e-6
# Stored scores have ten digits, so a mean on the edge of rounding may have been printed either way.
NUDGES = (2e-10, -2e-10)
# The columns that the first edition of the statistics lacks.
ADDED = {"ranks": {"failed"}, "published": {"failed"}, "verdicts": {"splits"}}
EMPHASIS = re.compile(r"\\textbf|[{}]|</?strong>|\\noindent\{\\small .*")


@dataclass(frozen=True)
class Mismatch:
    file: str
    detail: str
    revised: bool = False  # the statistics have changed since, in a way that explains it


def mismatches(results: Results, folder: Path) -> Iterator[Mismatch]:
    edition = results.manifest.get("statistics", 1)
    if edition > EDITION:
        raise InputError(f"{folder.name} has newer statistics; upgrade lapweave to check it")
    counts = {"cells": len(results.scores), "failed": (results.scores["status"] != "ok").sum()}
    if any(results.manifest[key] != count for key, count in counts.items()):
        yield Mismatch("manifest.json", "its counts of cells are not those of the scores")
    if len(_stored(folder, "scores")) > 1:
        yield Mismatch("scores.csv.gz", "there are two tables of scores")

    held, is_old = list(contests(results)), edition < EDITION
    for name, sheet in derived_sheets(results, held).items():
        files = _stored(folder, name)
        if sheet is None:
            yield from (Mismatch(file.name, "the config asks for no such table") for file in files)
            continue
        if not files:
            yield Mismatch(f"{name}.csv", "it is missing")
        versions = _rounded_either_way(results) if name == "published" else [sheet]
        for file in files:
            yield from _compare_sheet(results, file, versions, is_old)
    yield from _compare_layouts(results, folder, held, is_old and _is_uneven(results))


def _stored(folder: Path, name: str) -> list[Path]:
    return [file for file in (folder / f"{name}.csv", folder / f"{name}.csv.gz") if file.exists()]


def _rounded_either_way(results: Results) -> list[pd.DataFrame]:
    nudged = (results.scores.assign(accuracy=results.scores["accuracy"] + step) for step in NUDGES)
    return [beside_published(replace(results, scores=scores)) for scores in nudged]


def _compare_sheet(
    results: Results, file: Path, versions: list[pd.DataFrame], is_old: bool
) -> Iterator[Mismatch]:
    name = file.name.partition(".")[0]
    kept = read_csv(file, TEXT)
    columns = [c for c in versions[0] if not (is_old and c in ADDED.get(name, ()))]
    if set(columns) - set(kept) or set(kept) - set(versions[0]) - set(TEXT):
        yield Mismatch(file.name, "its columns are others")
        return
    if name == "ranks" and is_old and _is_uneven(results):
        # The order may be another, and a method that failed on a whole dataset was left out.
        versions = [kept[["sweep", "method"]].merge(version) for version in versions]
    versions = [version.reset_index(drop=True) for version in versions]
    fresh = versions[0]
    if len(kept) != len(fresh):
        yield Mismatch(file.name, f"it has {len(kept)} rows, and the scores give {len(fresh)}")
        return
    for column in (column for column in fresh if column in kept):
        wrong = np.all([gaps(kept[column], version[column]) > TOLERANCE for version in versions], 0)
        if name == "summary" and column in results.options:
            wrong &= kept[column].notna().to_numpy()  # scores.csv does not tell null from unset
        if not wrong.any():
            continue
        revised = wrong & (_revised(results, name, column, fresh) if is_old else False)
        for rows, excused in ((wrong & ~revised, False), (revised, True)):
            if rows.any():
                row = rows.argmax()
                detail = (
                    f"{column} in line {row + 2} is {_shown(kept[column][row])}, "
                    f"and the scores give {_shown(fresh[column][row])}"
                )
                yield Mismatch(file.name, detail, excused)


def _shown(cell: object) -> str:
    return f"{cell:.8g}" if isinstance(cell, float) else str(cell)


def _revised(results: Results, name: str, column: str, fresh: pd.DataFrame) -> pd.Series | bool:
    """The rows of a column that the first edition of the statistics may have given otherwise."""
    match name, column:
        case "ranks", "friedman_p":
            return True
        case "ranks", "mean_rank" | "critical_difference":
            return _is_uneven(results)
        case "published", "difference":
            return fresh["failed"] > 0
        case "verdicts", "verdict" | "outcome" | "low" | "high":
            return (fresh["against"] == RANGE) | _is_uneven(results)
        case "verdicts", "effect":
            return _is_uneven(results)
    return False


def _is_uneven(results: Results) -> bool:
    """Whether some method lacks a split or a setting that another has on the same dataset."""
    rows = results.aligned
    present = rows.groupby(CONDITION)["method"].transform("nunique")
    lacking = present < rows.groupby("dataset")["method"].transform("nunique")
    return bool(lacking.any() or (rows["status"] != "ok").any())


def _compare_layouts(
    results: Results, folder: Path, held: list[Contest], bold_is_revised: bool
) -> Iterator[Mismatch]:
    """The table of means, in table.tex and in the report."""
    versions = [
        list(tables(results, [replace(c, samples=c.samples + step) for c in held]))
        for step in NUDGES
    ]
    layouts = {"table.tex": [latex(version, legend(results)) for version in versions]}
    if not (folder / "table.tex").exists():
        yield Mismatch("table.tex", "it is missing")
        return
    kept = {"table.tex": (folder / "table.tex").read_text(encoding="utf-8")}
    if (report := folder / "report.html").exists():
        layouts[report.name] = list(map(_cells_in, versions))
        after = report.read_text(encoding="utf-8").partition('<h2 id="scores">')[2]
        kept[report.name] = _cells_of(re.split("<h[23]", after)[0])
    for name, text in kept.items():
        texts = [text, *layouts[name]]
        if detail := _first_difference(*texts):
            plain = _first_difference(*(EMPHASIS.sub("", text) for text in texts))
            yield Mismatch(name, plain or detail, bold_is_revised and not plain)


def _cells_of(html: str) -> str:
    return unescape(" ".join(re.findall(r"<t[dh](?: [^>]*)?>(.*?)</t[dh]>", html, re.DOTALL)))


def _cells_in(laid_out: Iterable[Table]) -> str:
    cells = []
    for table in laid_out:
        cells += table.header
        for name, entries in table.rows:
            cells += [name, *(f"<strong>{e.text}</strong>" if e.bold else e.text for e in entries)]
    return " ".join(cells)


def _first_difference(kept: str, upper: str, lower: str) -> str:
    words = [[*text.split(), "nothing more"] for text in (kept, upper, lower)]
    for word, *fresh in zip(*words, strict=False):
        if word not in fresh:
            return f"it has {word} where the scores give {fresh[0]}"
    return ""

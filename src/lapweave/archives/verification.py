"""`lapweave verify`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from lapweave.archives.format import altered_files, inside, opened, read_index
from lapweave.archives.rerun import outside_code, rerun
from lapweave.archives.sampling import chosen_cells
from lapweave.errors import InputError
from lapweave.report.results import CELL, Results

SHOWN = 10


@dataclass
class Report:
    tolerance: float
    problems: list[str] = field(default_factory=list)
    changes: set[str] = field(default_factory=set)  # which alone are no failure
    cells: int = 0
    largest: float = 0.0

    def lines(self) -> Iterator[str]:
        yield from (f"changed: {change}" for change in sorted(self.changes))
        yield from (f"DIFFERS: {problem}" for problem in self.problems[:SHOWN])
        if len(self.problems) > SHOWN:
            yield f"… and {len(self.problems) - SHOWN} more"
        yield (
            f"{'FAILED' if self.problems else 'Verified'}: recomputed {self.cells:,} cells; "
            f"the largest difference is {self.largest:.2g}, and the tolerance {self.tolerance:g}."
        )


def verify(
    path: Path,
    part: Mapping[str, list[str]],
    quick: bool,
    tolerance: float,
    allow_code: bool,
    cores: int | None,
) -> Report:
    report = Report(tolerance)
    with opened(path) as archive, TemporaryDirectory(prefix="lapweave-verify-") as scratch:
        index = read_index(archive)
        report.problems += [
            f"{name} was altered after it was archived" for name in altered_files(archive, index)
        ]
        experiments = {name: Results.read(inside(archive, name)) for name in index["experiments"]}
        chosen = dict(list(chosen_cells(experiments, part, quick).groupby("experiment")))
        code = {
            source
            for name in chosen
            for source in outside_code(experiments[name].manifest["config"])
        }
        if code and not allow_code:
            raise InputError(
                f"the archive would run {', '.join(sorted(code))}; "
                "if you trust that, pass --allow-code"
            )
        for name, cells in chosen.items():
            again = rerun(archive, experiments[name], cells, quick, Path(scratch), cores)
            _compare_sources(experiments[name], again, report)
            archived = experiments[name].scores.merge(cells.drop(columns="experiment"))
            _compare_scores(
                name, archived.query("repeat == 0") if quick else archived, again, report
            )
    return report


def _compare_sources(archived: Results, again: Results, report: Report) -> None:
    then, now = archived.manifest, again.manifest
    for name, data in now["datasets"].items():
        if data["fingerprint"] != then["datasets"][name]["fingerprint"]:
            report.problems.append(f"the data of {name} is not what was archived")
        elif data["splits"] != then["datasets"][name]["splits"][: len(data["splits"])]:
            report.problems.append(f"the splits of {name} are not what was archived")
    report.changes |= {
        f"code: {file}" for file, digest in now["code"].items() if then["code"].get(file) != digest
    }
    for section in ("packages", "hardware"):
        for key in now[section].keys() & then[section].keys():
            if now[section][key] != then[section][key]:
                report.changes.add(f"{key}: {then[section][key]}, now {now[section][key]}")
    if now["version"] != then["version"]:
        report.changes.add(f"lapweave: {then['version']}, now {now['version']}")


def _compare_scores(name: str, archived: pd.DataFrame, again: Results, report: Report) -> None:
    then, now = archived.set_index(CELL).align(again.scores.set_index(CELL), join="outer")
    report.cells += len(now)
    for column in (*again.manifest["metrics"], "n_labeled"):
        # A failed cell has no score, and must fail again.
        both_missing = then[column].isna() & now[column].isna()
        gaps = (then[column] - now[column]).abs().fillna(np.inf).mask(both_missing, 0)
        report.largest = max(report.largest, gaps.max())
        for cell in gaps.index[gaps > report.tolerance]:
            where = ", ".join(
                f"{key} {value}" for key, value in zip(CELL, cell, strict=True) if value != ""
            )
            report.problems.append(
                f"{name}, {where}: {column} "
                f"was {then[column][cell]:.6g}, now {now[column][cell]:.6g}"
            )

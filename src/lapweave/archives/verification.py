"""`lapweave verify`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from lapweave._utils.errors import InputError
from lapweave.archives.cells import as_words, gaps
from lapweave.archives.derived import mismatches
from lapweave.archives.format import (
    altered_files,
    opened,
    read_experiment,
    read_index,
    reading,
    unlisted_files,
)
from lapweave.archives.rerun import missing_files, outside_code, rerun
from lapweave.archives.sampling import chosen_cells
from lapweave.report.results import CELL, Results

SHOWN = 10
COUNTS = ("n_labeled", "unreached")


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
    part: Mapping[str, list[str] | None],
    quick: bool,
    tolerance: float,
    allow_code: bool,
    cores: int | None,
) -> Report:
    report = Report(tolerance)
    with opened(path) as archive, TemporaryDirectory(prefix="lapweave-verify-") as scratch:
        experiments = check_files(archive, report)
        with reading("a table or a manifest"):
            chosen = dict(list(chosen_cells(experiments, part, quick).groupby("experiment")))
            _require_inputs(archive, experiments, chosen, allow_code)
        for name, cells in chosen.items():
            again = rerun(archive, experiments[name], cells, quick, Path(scratch), cores)
            _compare_sources(experiments[name], again, report)
            archived = experiments[name].scores.merge(cells.drop(columns="experiment"))
            compare_scores(
                name, archived.query("repeat == 0") if quick else archived, again, report
            )
    return report


def check_files(archive: Path, report: Report) -> dict[str, Results]:
    """Read the experiments, and check all that needs no new run."""
    index = read_index(archive)
    report.problems += [
        *(f"{name} was altered after it was archived" for name in altered_files(archive, index)),
        *(f"{name} is not in the archive's index" for name in unlisted_files(archive, index)),
    ]
    experiments = {name: read_experiment(archive / name) for name in index["experiments"]}
    for name, results in experiments.items():
        with reading(f"a table or the manifest of {name}"):
            found = list(mismatches(results, archive / name))
        # One edit spreads over many columns, so only a file's first is shown.
        edited = {each.file: each.detail for each in reversed(found) if not each.revised}
        report.problems += [f"{name}/{file}: {edited[file]}" for file in sorted(edited)]
        report.changes |= {
            f"code: the statistics of {name}/{each.file}: {each.detail}"
            for each in found
            if each.revised
        }
    return experiments


def _require_inputs(
    archive: Path,
    experiments: dict[str, Results],
    chosen: dict[str, pd.DataFrame],
    allow_code: bool,
) -> None:
    missing, code = set[str](), set[str]()
    for name, cells in chosen.items():
        manifest = experiments[name].manifest
        missing |= missing_files(archive, manifest, set(cells["dataset"]))
        code.update(outside_code(manifest["config"]))
    if missing:
        raise InputError(
            f"the archive does not hold {', '.join(sorted(missing))}. Run `verify` in a folder "
            "that has the data at these paths, or ask for an archive made with --with-data"
        )
    if code and not allow_code:
        raise InputError(
            f"the archive would run {', '.join(sorted(code))}; if you trust that, pass --allow-code"
        )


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
            # Scores that were made in several places list all of them.
            old, new = (set(str(side[section][key]).split(", ")) for side in (then, now))
            if old != new:
                report.changes.add(f"{key}: {then[section][key]}, now {now[section][key]}")
    if now["version"] != then["version"]:
        report.changes.add(f"lapweave: {then['version']}, now {now['version']}")


def compare_scores(name: str, archived: pd.DataFrame, again: Results, report: Report) -> None:
    """Compare every column. Options, notes and a failure's cause may differ if the code does."""
    then, now = archived.set_index(CELL).align(again.scores.set_index(CELL), join="outer")
    report.cells += len(now)
    has_changed = bool(report.changes)
    for column in then:
        apart = gaps(then[column], now[column])
        is_score = column in again.manifest["metrics"] or column.startswith("ap:")
        if is_score:
            report.largest = max(report.largest, apart.max())
        differs = apart > (0 if column in COUNTS else report.tolerance)
        matters = is_score or column in (*COUNTS, "marks") or not has_changed
        if column == "status":
            matters |= (then[column] == "ok") != (now[column] == "ok")
        wrong = differs & matters
        if (differs & ~wrong).any():
            report.changes.add(f"{name}: the column {column}")
        old, new = as_words(then[column]), as_words(now[column])
        for row in np.flatnonzero(wrong):
            cell = zip(CELL, then.index[row], strict=True)
            where = ", ".join(f"{key} {value}" for key, value in cell if value != "")
            report.problems.append(
                f"{name}, {where}: {column} "
                f"was {old.iloc[row] or 'blank'}, now {new.iloc[row] or 'blank'}"
            )

"""`lapweave verify`: checking an archive's files, and recomputing its scores."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from lapweave._utils.errors import InputError
from lapweave.archives.consistency import mismatches
from lapweave.archives.differences import as_strings, differences
from lapweave.archives.format import (
    index_problems,
    opened,
    read_experiment,
    read_index,
    reporting_damage,
)
from lapweave.archives.rerun import outside_code, rerun
from lapweave.archives.sampling import Filters, choose_cells
from lapweave.archives.user_files import data_paths, locate
from lapweave.report.manifest import Manifest
from lapweave.report.results import CELL, Results, is_timed_out

MAX_SHOWN = 10
COUNTS = ("n_labeled", "unreached", "flipped", "classes_found")  # these must match exactly


@dataclass
class Verification:
    """What `verify` found. It fails on any problem, but not on changes of code or machine alone."""

    tolerance: float
    problems: list[str] = field(default_factory=list)
    changes: set[str] = field(default_factory=set)
    changed_code: set[str] = field(default_factory=set)
    cells: int = 0
    largest: float = 0.0  # difference in a score

    def lines(self) -> Iterator[str]:
        if self.changes or self.changed_code:
            yield "Some things have changed since the archive was made. That alone is no failure."
        if self.changed_code:
            yield f"changed: lapweave's code in {', '.join(sorted(self.changed_code))}"
        yield from (f"changed: {change}" for change in sorted(self.changes))
        yield from (f"DIFFERS: {problem}" for problem in self.problems[:MAX_SHOWN])
        if len(self.problems) > MAX_SHOWN:
            yield f"… and {len(self.problems) - MAX_SHOWN} more"
        yield (
            f"{'FAILED' if self.problems else 'Verified'}: recomputed {self.cells:,} "
            f"{'cell' if self.cells == 1 else 'cells'}. The "
            f"largest difference in a score is {self.largest:.2g}; {self.tolerance:g} is allowed."
        )


def verify(
    path: Path, filters: Filters, quick: bool, tolerance: float, allow_code: bool, cores: int | None
) -> Verification:
    found = Verification(tolerance)
    with opened(path) as archive, TemporaryDirectory(prefix="lapweave-verify-") as scratch:
        experiments = check_files(archive, found)
        with reporting_damage("a table or a manifest"):
            chosen = choose_cells(experiments, filters, quick).groupby("experiment")
            work = [(experiments[name], cells) for name, cells in chosen]
            _require_inputs(archive, work, allow_code)
        for archived, cells in work:
            again = rerun(archive, archived.manifest, cells, quick, Path(scratch), cores)
            _compare_manifests(archived.manifest, again.manifest, found)
            scores = archived.scores.merge(cells.drop(columns="experiment"))
            compare_scores(scores.query("repeat == 0") if quick else scores, again, found)
    return found


def check_files(archive: Path, found: Verification) -> dict[str, Results]:
    """Run the checks that need no recomputing, and return the archive's experiments."""
    index = read_index(archive)
    found.problems += index_problems(archive, index)
    experiments = {name: read_experiment(archive / name) for name in index.experiments}
    for name, results in experiments.items():
        with reporting_damage(f"a table or the manifest of {name}"):
            differing = list(mismatches(results, archive / name))
        # One edit can show in many columns, so only the first mismatch in each file is reported.
        edited = {each.file: each.detail for each in reversed(differing) if not each.expected}
        found.problems += [f"{name}/{file}: {edited[file]}" for file in sorted(edited)]
        found.changes |= {
            f"how lapweave computes {name}/{each.file} from the scores; for example, {each.detail}"
            for each in differing
            if each.expected
        }
    return experiments


def _require_inputs(
    archive: Path, work: list[tuple[Results, pd.DataFrame]], allow_code: bool
) -> None:
    """Stop before anything runs if files are missing, or if code would run without consent."""
    needed, code = set[str](), set[str]()
    for results, cells in work:
        needed.update(data_paths(results.manifest, cells["dataset"]), results.manifest.plugin_files)
        code.update(outside_code(results.manifest.config))
    if missing := sorted(path for path in needed if not locate(archive, path).exists()):
        raise InputError(
            f"the archive does not hold {', '.join(missing)}. Run `verify` in a folder "
            "that has the data at these paths, or ask for an archive made with --with-data"
        )
    if code and not allow_code:
        raise InputError(
            f"the archive would run {', '.join(sorted(code))}; if you trust that, pass --allow-code"
        )


def _compare_manifests(then: Manifest, now: Manifest, found: Verification) -> None:
    for name, data in now.datasets.items():
        if data.fingerprint != then.datasets[name].fingerprint:
            found.problems.append(f"the data of {name} is not what was archived")
        elif data.splits != then.datasets[name].splits[: len(data.splits)]:
            found.problems.append(f"the splits of {name} are not what was archived")
    found.changed_code.update(file for file, _ in now.code.items() - then.code.items())
    old, new = ({"lapweave": m.version, **m.packages, **m.hardware} for m in (then, now))
    for key in old.keys() & new.keys():
        # Scores from several environments list them all, in no particular order.
        if set(str(old[key]).split(", ")) != set(str(new[key]).split(", ")):
            found.changes.add(f"{key}, from {old[key]} to {new[key]}")


def compare_scores(archived: pd.DataFrame, again: Results, found: Verification) -> None:
    """Compare every column of the archived scores with the recomputed ones.

    After a change of code or machine, tuned options, values that a method records, and the wording
    of a failure may differ. Scores, counts, marks and whether a cell failed may not.
    """
    name = again.manifest.experiment
    then, now = archived.set_index(CELL).align(again.scores.set_index(CELL), join="outer")
    is_late = is_timed_out(then) | is_timed_out(now)
    if is_late.any():  # which depends on the machine
        found.changes.add(f"{is_late.sum():,} cells of {name} timed out, and are not compared")
        if is_late.all() and (then["status"] == "ok").any():
            found.problems.append(f"no cell of {name} finished in time, so none could be checked")
        then, now = then[~is_late], now[~is_late]
    found.cells += len(now)
    has_changed = bool(found.changes or found.changed_code)
    for column in then:
        apart = differences(then[column], now[column])
        is_score = column in again.manifest.metrics or column.startswith("ap:")
        if is_score:
            found.largest = max(found.largest, apart.max())
        differs = apart > (0 if column in COUNTS else found.tolerance)
        matters = is_score or column in (*COUNTS, "marks") or not has_changed
        if column == "status":
            matters |= (then[column] == "ok") != (now[column] == "ok")
        wrong = differs & matters
        if (differs & ~wrong).any():
            found.changes.add(f"the column `{column}` of {name}/scores.csv, which is not a score")
        old, new = (as_strings(side[column]).replace("", "blank") for side in (then, now))
        for row in np.flatnonzero(wrong):
            cell = zip(CELL, then.index[row], strict=True)
            where = ", ".join(f"{key} {value}" for key, value in cell if value != "")
            change = f"{column} was {old.iloc[row]}, now {new.iloc[row]}"
            found.problems.append(f"{name}, {where}: {change}")

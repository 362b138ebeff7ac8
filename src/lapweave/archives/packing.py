"""`lapweave archive`: packing finished experiments into a zip file or a folder."""

import gzip
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from lapweave._utils.errors import InputError, require_known
from lapweave._utils.files import digest_file, files_at_risk, write_text
from lapweave._utils.locations import PIPELINE
from lapweave._utils.version import __version__
from lapweave.archives.consistency import mismatches
from lapweave.archives.format import (
    INDEX,
    PROJECT,
    Index,
    file_names,
    opened,
    packed_path,
    read_experiment,
    read_index,
    reporting_damage,
)
from lapweave.archives.score_tables import REPORT
from lapweave.archives.user_files import copy_file, data_paths, downloaded, is_data
from lapweave.data.catalog.entries import entry
from lapweave.data.columns.notes import listed
from lapweave.data.io.listing import files_under
from lapweave.pipeline.store.datasets import read_splits
from lapweave.pipeline.store.digests import digest_meaning, digest_path
from lapweave.report.comparisons import compare_methods
from lapweave.report.manifest import Manifest, as_json
from lapweave.report.page import page, shareable_figures
from lapweave.report.results import Results
from lapweave.report.writing import statistics_tables

RESULTS = Path("results")
TABLES = "scores timing summary comparisons ranks verdicts published labels_needed"
LONG_TABLES = ("scores.csv", "comparisons.csv")


def pack(output: Path, names: list[str] | None, with_data: bool, force: bool) -> list[str]:
    """Archive the named experiments (by default, all finished ones), and return their names.

    An `output` that is not a zip file is a folder for git. It compresses the long tables, and
    leaves out the PDF figures, the HTML report and the splits.
    """
    finished = sorted(stamp.parent.name for stamp in RESULTS.glob("*/.summary-*"))
    if not finished:
        raise InputError("results/ holds no finished experiment; run one first")
    require_known("experiment", names or (), finished)
    is_zip = output.suffix.lower() == ".zip"
    experiments = {name: _read_unedited(RESULTS / name) for name in names or finished}
    manifests = [results.manifest for results in experiments.values()]
    _require_safe_output(output, finished, manifests, force)

    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".archive-", dir=output.parent) as scratch:
        new = Path(scratch, "new")
        for name, results in experiments.items():
            _add_results(results, new / name, for_git=not is_zip)
            for source, target in _inputs_to_pack(results.manifest, with_data):
                for file in files_under(source):
                    copy_file(file, new / PROJECT / target / file.relative_to(source))
        index = Index(
            format=Index.FORMAT,
            version=__version__,
            packed_at_commit=_commit(),
            experiments=sorted(experiments),
            files={name: digest_file(new / name) for name in file_names(new)},
        )
        write_text(new / INDEX, as_json(index))
        if is_zip:
            new = Path(shutil.make_archive(str(new), "zip", new))
        elif output.exists():
            output.rename(Path(scratch, "old"))
        new.replace(output)
    left_out = sorted({path for m in manifests for path in (*data_paths(m), *m.plugin_data)})
    if left_out and not with_data:
        print(
            f"The archive does not hold {listed(left_out)}. To verify it, a reader needs "
            "the data at these paths; --with-data packs it too.",
            file=sys.stderr,
        )
    return list(experiments)


def _read_unedited(folder: Path) -> Results:
    results = read_experiment(folder)
    if results.manifest.scores_checksum not in (None, digest_file(folder / "scores.csv")):
        raise InputError(f"{folder / 'scores.csv'} was edited; delete it and run again")
    with reporting_damage(f"a table of {folder}"):
        edits = [m for m in mismatches(results, folder) if not m.expected and m.file != REPORT]
    if edits:
        file = folder / edits[0].file
        raise InputError(f"{file} was edited ({edits[0].detail}); delete it and run again")
    return results


def _require_safe_output(
    output: Path, finished: list[str], manifests: list[Manifest], force: bool
) -> None:
    """Refuse to write among the results or their inputs, or over anything but an intact archive."""
    inputs = [RESULTS / name for name in (*finished, "store", "logs")]
    inputs += [Path(path) for m in manifests for path in m.data_files | m.plugin_files]
    if around := [path for path in inputs if output.resolve().is_relative_to(path.resolve())]:
        raise InputError(f"{output} would be written into {around[0]}, which the results need")
    if not output.resolve().exists():  # `new/../a.zip` exists once `new` is made
        return
    if not force:
        raise InputError(f"{output} exists; choose another name, or pass --force")
    if at_risk := files_at_risk(output, inputs, _archived_files(output.resolve())):
        raise InputError(
            f"{output} is not an archive as lapweave wrote it, and replacing it would destroy "
            f"{at_risk[0]}; choose another name"
        )


def _archived_files(output: Path) -> dict[Path, str]:
    """The checksums of the files that `pack` wrote at `output`. A zip counts only if untouched."""
    with suppress(InputError), opened(output) as folder:
        checksums = read_index(folder).files | {INDEX: digest_file(folder / INDEX)}
        written = {folder / name: checksum for name, checksum in checksums.items()}
        if output.is_dir():
            return written
        if not files_at_risk(folder, written=written):
            return {output: digest_file(output)}
    return {}


def _add_results(results: Results, folder: Path, for_git: bool) -> None:
    source = RESULTS / results.manifest.experiment
    files = [*(f"{table}.csv" for table in TABLES.split()), "table.tex", "manifest.json"]
    files += [table.file for table in results.experiment.tables]
    # After a run of only the target `scores`, any figures there are from an earlier config.
    drawn = any(source.glob(".report-*"))
    figures = shareable_figures(results, source / "figures") if drawn else []
    suffixes = ["png"] if for_git else ["png", "pdf"]
    files += [f"figures/{figure}.{suffix}" for figure in figures for suffix in suffixes]
    for file in files:
        if (source / file).exists():
            copy_file(source / file, folder / file)
    if drawn and not for_git:  # rendered again, so that no edit of the report is passed on
        derived = statistics_tables(results, compare_methods(results))
        write_text(folder / REPORT, page(results, derived, folder / "figures"))
    if for_git:
        for table in (folder / table for table in LONG_TABLES):
            table.with_suffix(".csv.gz").write_bytes(gzip.compress(table.read_bytes(), mtime=0))
            table.unlink()
        return
    (folder / "splits").mkdir()
    for path in {Path(curve.splits) for curve in results.manifest.curves}:
        splits = read_splits(path)
        official = {f"official_{count}": rows for count, rows in splits.official.items()}
        target = folder / "splits" / f"{path.stem}.npz"
        np.savez(target, turn=splits.turn, allow_pickle=False, **official)


def _inputs_to_pack(manifest: Manifest, with_data: bool) -> Iterator[tuple[Path, str]]:
    """Each file or folder for the archive's .project/, with its path in there."""
    for path, digest in (manifest.plugin_files | manifest.data_files).items():
        if with_data or (path in manifest.plugin_files and not is_data(manifest, path)):
            if digest not in (digest_meaning(Path(path)), digest_path(Path(path))):
                raise InputError(
                    f"{path} has changed since {manifest.experiment} ran; run it again"
                )
            yield Path(path), packed_path(path)
    for base in {dataset.base for dataset in manifest.datasets.values()}:
        if with_data and base and "files" in entry(base):
            if not (folder := downloaded(base)):
                raise InputError(f"the files of {base} are gone; run the target `fetch` first")
            yield folder, f"data/{base}"


def _commit() -> str | None:
    if not (PIPELINE / ".git").exists() or not shutil.which("git"):
        return None
    command = ["git", "describe", "--always", "--dirty"]
    described = subprocess.run(command, cwd=PIPELINE, capture_output=True, text=True)
    return described.stdout.strip() or None

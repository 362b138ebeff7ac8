"""`lapweave archive`."""

import gzip
import json
import os
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from lapweave._utils.errors import InputError, unknown
from lapweave._utils.files import digest_file, files_at_risk, replacing, write_text
from lapweave._utils.locations import PIPELINE
from lapweave._utils.version import __version__
from lapweave.archives.derived import mismatches
from lapweave.archives.format import (
    FORMAT,
    INDEX,
    PROJECT,
    opened,
    packed_place,
    read_experiment,
    read_index,
    reading,
)
from lapweave.archives.own_files import all_data_paths, is_data
from lapweave.data.catalog.entries import entry
from lapweave.data.io.listing import files_under
from lapweave.pipeline.store.datasets import read_splits
from lapweave.pipeline.store.digests import digest_meaning, digest_path
from lapweave.report.page import page, shown_figures
from lapweave.report.results import Results

RESULTS = Path("results")
TABLES = ("scores", "timing", "summary", "comparisons", "ranks", "verdicts", "published")
REPORT = "report.html"  # made anew, so that no edit of it is passed on
LONG_TABLES = ("scores.csv", "comparisons.csv")


def pack(output: Path, names: list[str] | None, with_data: bool, force: bool) -> list[str]:
    """A folder is meant for git, so it leaves out what is large and can be drawn again."""
    finished = sorted(stamp.parent.name for stamp in RESULTS.glob("*/.summary-*"))
    if not finished:
        raise InputError("results/ holds no finished experiment; run one first")
    for name in set(names or ()) - set(finished):
        raise InputError(unknown("experiment", name, finished))
    is_zip = output.suffix.lower() == ".zip"
    experiments = {name: _unedited(RESULTS / name) for name in names or finished}
    _require_free(output, finished, experiments.values(), force)

    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".archive-", dir=output.parent) as scratch:
        folder = Path(scratch, "new")
        for name, results in experiments.items():
            _add_results(name, results, folder / name, compact=not is_zip)
            for source, place in _project_files(results.manifest, with_data):
                _copy(source, folder / PROJECT / place)
        files = {
            f.relative_to(folder).as_posix(): digest_file(f)
            for f in sorted(folder.rglob("*"))
            if f.is_file()
        }
        index = {
            "format": FORMAT,
            "version": __version__,
            "packed_at_commit": _commit(),
            "experiments": sorted(experiments),
            "files": files,
        }
        (folder / INDEX).write_text(json.dumps(index, indent=1) + "\n")
        if is_zip:
            with (
                replacing(output) as part,
                zipfile.ZipFile(part, "w", zipfile.ZIP_DEFLATED) as packed,
            ):
                for name in (INDEX, *files):
                    packed.write(folder / name, name)
        else:
            if output.exists():
                output.rename(Path(scratch, "old"))
            folder.rename(output)
    lacking = {
        path for results in experiments.values() for path in all_data_paths(results.manifest)
    }
    if lacking and not with_data:
        print(
            f"The archive does not hold {', '.join(sorted(lacking))}. To verify it, a reader needs "
            "the data at these paths; --with-data packs it too.",
            file=sys.stderr,
        )
    return list(experiments)


def _unedited(folder: Path) -> Results:
    results, cure = read_experiment(folder), "delete it and run again"
    checksum = digest_file(folder / "scores.csv")
    if results.manifest.get("scores_checksum", checksum) != checksum:
        raise InputError(f"{folder / 'scores.csv'} was edited; {cure}")
    with reading(f"a table of {folder}"):
        found = [m for m in mismatches(results, folder) if not m.revised and m.file != REPORT]
    if found:
        raise InputError(f"{folder / found[0].file} was edited ({found[0].detail}); {cure}")
    return results


def _require_free(
    output: Path, finished: list[str], packed: Iterable[Results], force: bool
) -> None:
    """Only an archive's own, unchanged files may be replaced."""
    inputs = [RESULTS / name for name in (*finished, "store", "logs")]
    for results in packed:
        inputs += map(Path, results.manifest["data_files"] | results.manifest["plugin_files"])
    homes = [path for path in inputs if output.resolve().is_relative_to(path.resolve())]
    if homes:
        raise InputError(f"{output} would be written into {homes[0]}, which the results need")
    if not output.resolve().exists():  # `new/../a.zip` exists once `new` is made
        return
    if not force:
        raise InputError(f"{output} exists; choose another name, or pass --force")
    if at_risk := files_at_risk(output, inputs, _own_files(output.resolve())):
        raise InputError(
            f"{output} is not an archive as lapweave wrote it, and replacing it would destroy "
            f"{at_risk[0]}; choose another name"
        )


def _own_files(output: Path) -> dict[Path, str]:
    """The checksums of what `archive` wrote there. A zip counts only if all of it is that."""
    with suppress(InputError), opened(output) as folder:
        listed = read_index(folder)["files"] | {INDEX: digest_file(folder / INDEX)}
        written = {folder / name: checksum for name, checksum in listed.items()}
        if output.is_dir():
            return written
        if not files_at_risk(folder, written=written):
            return {output: digest_file(output)}
    return {}


def _add_results(name: str, results: Results, folder: Path, compact: bool) -> None:
    source, manifest = RESULTS / name, results.manifest
    files = [*(f"{table}.csv" for table in TABLES), "table.tex", "manifest.json"]
    # After a run of `scores` alone, figures and report are an earlier config's, and unstamped.
    drawn = any(source.glob(".report-*"))
    for figure in shown_figures(results, source / "figures") if drawn else ():
        files += [
            f"figures/{figure}.{suffix}" for suffix in (["png"] if compact else ["png", "pdf"])
        ]
    for file in files:
        if (source / file).exists():
            _copy(source / file, folder / file)
    if drawn and not compact:
        write_text(folder / REPORT, page(results, folder / "figures"))
    if compact:
        for table in (folder / table for table in LONG_TABLES):
            table.with_suffix(".csv.gz").write_bytes(gzip.compress(table.read_bytes(), mtime=0))
            table.unlink()
        return
    (folder / "splits").mkdir()
    for path in {Path(curve["splits"]) for curve in manifest["curves"]}:
        splits = read_splits(path)
        official = {f"official_{count}": rows for count, rows in splits.official.items()}
        np.savez(
            folder / "splits" / f"{path.stem}.npz", turn=splits.turn, allow_pickle=False, **official
        )


def _project_files(manifest: dict[str, Any], with_data: bool) -> Iterator[tuple[Path, str]]:
    used = manifest["plugin_files"] | manifest["data_files"]
    if not with_data:
        used = {
            path: used[path] for path in manifest["plugin_files"] if not is_data(manifest, path)
        }
    for path, digest in used.items():
        if digest not in (digest_meaning(Path(path)), digest_path(Path(path))):
            raise InputError(
                f"{path} has changed since {manifest['experiment']} ran; run it again first"
            )
        yield from _files_of(Path(path), packed_place(path))
    if not with_data:
        return
    for base in {data["base"] for data in manifest["datasets"].values()} - {None}:
        folders = [Path(root, base) for root in (os.environ.get("LAPWEAVE_MIRROR", "data"), "data")]
        if "files" in entry(base):
            if not (folder := next(filter(files_under, folders), None)):
                raise InputError(f"the files of {base} are gone; run the target `fetch` first")
            yield from _files_of(folder, f"data/{base}")


def _files_of(path: Path, place: str) -> Iterator[tuple[Path, str]]:
    return ((file, str(Path(place, file.relative_to(path)))) for file in files_under(path))


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def _commit() -> str | None:
    if not (PIPELINE / ".git").exists() or not shutil.which("git"):
        return None
    described = subprocess.run(
        ["git", "describe", "--always", "--dirty"], cwd=PIPELINE, capture_output=True, text=True
    )
    return described.stdout.strip() or None

"""`lapweave archive`."""

import gzip
import json
import os
import shutil
import subprocess
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from lapweave import __version__
from lapweave.archives.format import FORMAT, INDEX, PROJECT, packed_place
from lapweave.datasets.catalog import entry
from lapweave.datasets.members import files_under
from lapweave.errors import InputError, unknown
from lapweave.experiment.identity import digest_path
from lapweave.experiment.splits import Splits
from lapweave.files import digest_file, replacing
from lapweave.home import PIPELINE
from lapweave.report.manifest import read_manifest

RESULTS = Path("results")
LONG_TABLES = ("scores.csv", "comparisons.csv")


def pack(output: Path, names: list[str] | None, with_data: bool, force: bool) -> list[str]:
    """A folder is meant for git, so it leaves out what is large and can be drawn again."""
    finished = sorted(stamp.parent.name for stamp in RESULTS.glob("*/.summary-*"))
    if not finished:
        raise InputError("results/ holds no finished experiment; run one first")
    for name in set(names or ()) - set(finished):
        raise InputError(unknown("experiment", name, finished))
    is_zip = output.suffix.lower() == ".zip"
    if output.exists() and not force:
        raise InputError(f"{output} exists; choose another name, or pass --force")
    if output.exists() and not (output.is_file() if is_zip else (output / INDEX).is_file()):
        raise InputError(f"{output} exists and is not an archive, so it is not replaced")

    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".archive-", dir=output.parent) as scratch:
        folder = Path(scratch, "new")
        for name in names or finished:
            manifest = read_manifest(RESULTS / name)
            _add_results(name, manifest, folder / name, compact=not is_zip)
            for source, place in _project_files(manifest, with_data):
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
            "experiments": sorted(names or finished),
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
    return names or finished


def _add_results(name: str, manifest: dict[str, Any], folder: Path, compact: bool) -> None:
    source = RESULTS / name
    # After a run of `scores` alone, figures and report are an earlier config's, and unstamped.
    drawn = any(source.glob(".report-*"))
    patterns = ["*.csv", "*.tex", "manifest.json"]
    patterns += (
        ["figures/*.png", *([] if compact else ["figures/*.pdf", "report.html"])] if drawn else []
    )
    for file in (file for pattern in patterns for file in source.glob(pattern)):
        if not file.stem.endswith("samples"):  # a dataset's own images
            _copy(file, folder / file.relative_to(source))
    if compact:
        for table in (folder / table for table in LONG_TABLES):
            table.with_suffix(".csv.gz").write_bytes(gzip.compress(table.read_bytes(), mtime=0))
            table.unlink()
        return
    (folder / "splits").mkdir()
    for path in {Path(curve["splits"]) for curve in manifest["curves"]}:
        splits = Splits.read(path)
        official = {f"official_{count}": rows for count, rows in splits.official.items()}
        np.savez(
            folder / "splits" / f"{path.stem}.npz", turn=splits.turn, allow_pickle=False, **official
        )


def _project_files(manifest: dict[str, Any], with_data: bool) -> Iterator[tuple[Path, str]]:
    used = manifest["plugin_files"] | (manifest["data_files"] if with_data else {})
    for path, digest in used.items():
        if digest_path(Path(path)) != digest:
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

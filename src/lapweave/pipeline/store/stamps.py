"""Files of fixed names, such as `scores.csv`, and the stamps that say what they were made from.

A stamp is named by its job's hash. It lists the jobs that led to it, and the checksum of each file
that the job wrote, which tells lapweave's own files from the user's.
"""

import shutil
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from lapweave._utils.files import digest_file, files_at_risk, write_text

KINDS = (".fetched", ".summary", ".figures", ".report")  # each outdates those after it
CONFIG_NAME = ".config"


def write_stamp(stamp: Path, lineage: Iterable[str], files: Iterable[str]) -> None:
    checksums = [f"{digest_file(stamp.parent / name)}\t{name}" for name in files]
    write_text(stamp, "\n".join([*sorted(lineage), *checksums]))


def written_files(folder: Path, pattern: str = "*") -> dict[Path, str]:
    """The checksums that the folder's stamps, or those that match, hold for its files."""
    stamps = (stamp for stamp in _stamps(folder, KINDS) if stamp.match(pattern))
    entries = (line.split("\t") for stamp in stamps for line in _lines(stamp) if "\t" in line)
    return {folder / name: checksum for checksum, name in entries}


def remove_outdated(stamp: Path, key: str) -> None:
    """Delete the files of earlier settings that would not match what the job `key` writes."""
    kind = stamp.name.rpartition("-")[0]
    for other in _stamps(stamp.parent, KINDS[KINDS.index(kind) :]):
        if key in _lines(other):  # made from this very recipe, so current when the job is redone
            continue
        written = written_files(stamp.parent, other.name)
        other.unlink()
        for file in written:
            if not files_at_risk(file, written=written):
                file.unlink(missing_ok=True)


def keep_aside(folder: Path, outputs: Iterable[Path], config: str) -> Path | None:
    """Back up, in a dated subfolder, what a run of `config` would replace but did not write.

    Those are the user's own files and edits, and all results of another config file.
    """
    written = written_files(folder)
    owner = folder / CONFIG_NAME
    if owner.exists() and owner.read_text(encoding="utf-8") != config:
        outputs, written = [*outputs, *written], {}
    risked = [file for file in outputs if files_at_risk(file, written=written)]
    kept = folder / "replaced" / f"{datetime.now():%Y-%m-%dT%H%M%S.%f}"
    for file in risked:
        copy = kept / file.relative_to(folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if file.is_dir() else shutil.copy2)(file, copy)
    write_text(owner, config)
    return kept if risked else None


def _stamps(folder: Path, kinds: Iterable[str]) -> list[Path]:
    return [stamp for kind in kinds for stamp in folder.glob(f"{kind}-*")]


def _lines(stamp: Path) -> list[str]:
    return stamp.read_text(encoding="utf-8").splitlines()

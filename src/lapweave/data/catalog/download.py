"""Finding a catalog dataset's files: in a mirror, in the data folder, or else by download."""

import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep

from lapweave._utils.errors import InputError
from lapweave._utils.files import digest_file, files_at_risk
from lapweave.data.catalog.entries import Entry
from lapweave.data.io.listing import files_under

ATTEMPTS = 3
PAUSE_SECONDS = 1.0
TIMEOUT_SECONDS = 30


def obtain(entry: Entry, data: Path, check: Callable[[Path], object]) -> Path:
    """Return the dataset's folder. `check` raises if a download without a checksum is wrong."""
    folder = data / entry["name"]
    mirror = os.environ.get("LAPWEAVE_MIRROR")
    if not (files := entry.get("files")):
        return folder
    if mirror and files_under(Path(mirror, entry["name"])):
        return _verified(entry, Path(mirror, entry["name"]))
    for sources in files:
        # A single download may have been put here under any name, or unpacked.
        if not files_under(folder if len(files) == 1 else folder / _name(sources[0])):
            _download(entry, sources, folder, check)
    return _verified(entry, folder)


def _verified(entry: Entry, folder: Path) -> Path:
    """Return the folder, after checking its checksums if the catalog demands them of every copy."""
    if entry.get("pinned"):
        pinned_files(entry, folder)
    return folder


def pinned_files(entry: Entry, folder: Path) -> dict[str, Path]:
    """Where each of the entry's files is, by its name, once its checksum has matched."""
    found, present = {}, files_under(folder)
    for source, *_ in entry["files"]:
        name = _name(source)
        ending = Path(name).suffix if len(entry["files"]) == 1 else f"/{name}"
        for file in (file for file in present if file.as_posix().endswith(ending)):
            if f"sha256:{digest_file(file)}" != source["hash"]:
                raise InputError(
                    f"{file} is not the published {name}: it is truncated or altered, "
                    f"or another file. Move it out of {folder} and run again"
                )
            found[name] = file
        if name not in found and (len(entry["files"]) > 1 or entry.get("reader") == "table"):
            raise InputError(f"{folder} is not a complete copy of {entry['name']}: it lacks {name}")
    return found


def _name(source: dict[str, str]) -> str:
    return source.get("name") or source["url"].rpartition("/")[2]


def _download(
    entry: Entry, sources: list[dict[str, str]], folder: Path, check: Callable[[Path], object]
) -> None:
    import pooch
    from requests import RequestException

    pooch.get_logger().setLevel("WARNING")
    folder.mkdir(parents=True, exist_ok=True)
    downloader = pooch.HTTPDownloader(progressbar=True, timeout=TIMEOUT_SECONDS, chunk_size=2**16)
    failures = {}
    for attempt in range(ATTEMPTS):
        sleep(attempt * PAUSE_SECONDS)
        for source in sources:
            url, name = source["url"], _name(source)
            print(f"Downloading {url}. Terms: {entry['terms']}.", file=sys.stderr)
            with TemporaryDirectory(prefix=".download-", dir=folder) as scratch:
                try:
                    pooch.retrieve(url, source.get("hash"), name, scratch, downloader=downloader)
                    if "hash" not in source:
                        check(Path(scratch))
                except RequestException as error:
                    failures[url] = type(error).__name__
                except ValueError:
                    failures[url] = "not the expected file"
                else:
                    _move_into_place(Path(scratch, name), folder / name)
                    return
    tried = "; ".join(f"{url} ({cause})" for url, cause in failures.items())
    raise InputError(
        f"cannot download {entry['name']}. Put {_name(sources[0])} in {folder.resolve()}/, "
        f"or in $LAPWEAVE_MIRROR/{entry['name']}/. Tried {tried}"
    )


def _move_into_place(download: Path, target: Path) -> None:
    # pooch's file is readable by its owner only. Give it the permissions of a newly made file.
    ordinary = download.with_name(".ordinary")
    ordinary.touch()
    target.parent.mkdir(exist_ok=True)
    shutil.copymode(ordinary, download)
    if not files_at_risk(target, written={}):  # one may have been put there during the download
        download.replace(target)

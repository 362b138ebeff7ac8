"""Atomic writes, checksums, and the check that a file may be replaced."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which takes its place once the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.urandom(6).hex()}.part{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def digest_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_at_risk(
    path: Path, inputs: Iterable[Path] = (), written: Mapping[Path, str] | None = None
) -> list[Path]:
    """The user's files that replacing or deleting `path`, a file or a folder, would destroy.

    Those are the `inputs` and all that lies inside them. Given `written`, the checksums of the
    files that lapweave itself put there, they are also any other file, and any that has changed.
    """
    # Resolved first, since `new/../a.csv` does not exist until the folder `new` is made.
    path = path.resolve()
    present = [file for file in [path, *sorted(path.rglob("*"))] if file.is_file()]
    sources = [source.resolve() for source in inputs if source.exists()]
    ours = {file.resolve(): checksum for file, checksum in (written or {}).items()}

    def is_input(file: Path) -> bool:
        return any(file.samefile(source) or source in file.parents for source in sources)

    def is_foreign(file: Path) -> bool:
        return written is not None and (file not in ours or digest_file(file) != ours[file])

    return [file for file in present if is_input(file) or is_foreign(file)]

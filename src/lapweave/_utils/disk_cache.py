"""Arrays that took long to compute, kept on disk for the next run of a command.

An entry's name is a hash of all that it was computed from: the data, lapweave's code, the
libraries' versions and the processor. So no entry is ever out of date, and any may be deleted.
"""

import hashlib
import os
import time
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lapweave._utils.files import replacing

MOST_BYTES, MOST_ENTRIES = 2**30, 500  # beyond these, the least recently used are deleted
LEAST_SECONDS = 0.1  # of CPU time; a quicker result is not worth a file

Arrays = Sequence[NDArray[Any]]

_folder: ContextVar[Path | None] = ContextVar("folder", default=None)
_program: ContextVar[object] = ContextVar("program")


@contextmanager
def keeping_in(folder: Path, program: object) -> Iterator[None]:
    """Use the cache within this block. Outside one, as in the pipeline, nothing is kept.

    `program` describes all that results depend on besides their inputs.
    """
    _program.set(program)
    token = _folder.set(folder if _made_private(folder) else None)
    try:
        yield
    finally:
        _folder.reset(token)


def is_keeping() -> bool:
    return _folder.get() is not None


def kept(compute: Callable[[], Arrays], *inputs: object) -> Arrays:
    """The result of `compute`, which depends only on the `inputs`: arrays and plain values."""
    if not is_keeping():
        return compute()
    key = key_of(_program.get(), *inputs)
    if (arrays := fetch(key)) is None:
        start = time.process_time()
        arrays = compute()
        if time.process_time() - start >= LEAST_SECONDS:
            store(key, arrays)
    return arrays


def key_of(*inputs: Any) -> str:
    digest = hashlib.sha256()
    for value in inputs:
        if sparse.issparse(value):
            rows = value.tocsr()
            value = key_of(rows.shape, rows.indptr, rows.indices, rows.data)
        if isinstance(value, np.ndarray):
            digest.update(repr((value.dtype, value.shape)).encode())
            digest.update(np.ascontiguousarray(value).data)
        else:
            digest.update(repr([value]).encode())
    return digest.hexdigest()


def fetch(key: str) -> Arrays | None:
    """None if the entry is missing or damaged, which the checksums of a zip file reveal."""
    if (folder := _folder.get()) is None:
        return None
    path = folder / f"{key}.npz"
    try:
        with zipfile.ZipFile(path) as entry:
            if entry.testzip():
                return None
        with np.load(path, allow_pickle=False) as entry:
            arrays = [entry[f"arr_{i}"] for i in range(entry["count"])]
        os.utime(path)
    except Exception:  # damage raises errors of many classes
        return None
    return arrays


def store(key: str, arrays: Arrays) -> None:
    """A cache that cannot be written only costs time. An entry appears whole, or not at all."""
    folder = _folder.get()
    if folder is None or sum(array.nbytes for array in arrays) > MOST_BYTES / 2:
        return
    with suppress(OSError):  # also if another run deletes the same old entries
        with replacing(folder / f"{key}.npz") as scratch:
            np.savez(scratch, *arrays, count=len(arrays))
        room = MOST_BYTES
        newest_first = sorted(folder.glob("*.npz"), key=os.path.getmtime, reverse=True)
        for newer, path in enumerate(newest_first):
            room -= path.stat().st_size
            if room < 0 or newer >= MOST_ENTRIES:
                path.unlink()


def _made_private(folder: Path) -> bool:
    """The entries tell of the user's data, and nobody else may plant one."""
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        status = folder.stat()
    except OSError:
        return False
    return status.st_uid == os.getuid() and not status.st_mode & 0o077

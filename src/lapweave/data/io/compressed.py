"""Reading a compressed file, or the files in a zip or tar file, without extracting them to disk."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import IO, Any

from lapweave._utils.errors import InputError, MachineError
from lapweave.data.io.damage import reading

MAX_FILE_BYTES = 2**31
CHUNK_BYTES = 2**20
OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

Packed = tuple[str, int, Callable[[], bytes]]  # a name, a size, and a function that reads it


def decompressed_chunks(path: Path) -> Iterator[bytes]:
    with OPENERS[path.suffix.lower()](path) as stream:
        while chunk := stream.read(CHUNK_BYTES):
            yield chunk


def packed_files(path: Path) -> list[Packed]:
    """The archive's files. It stays open, for their functions to read from."""
    with reading(f"the archive {path}"):
        files = _zipped(path) if path.suffix.lower() == ".zip" else _tarred(path)
    if too_big := [name for name, size, _ in files if size > MAX_FILE_BYTES]:
        raise InputError(f"{too_big[0]} in {path} is over the limit of 2 GiB for a packed file")
    return [(name, size, reading(f"{name} in {path}")(read)) for name, size, read in files]


def _zipped(path: Path) -> list[Packed]:
    archive = zipfile.ZipFile(path)

    def read(entry: zipfile.ZipInfo) -> bytes:
        if entry.flag_bits & 1:
            raise ValueError("it is encrypted; unpack it with its password first")
        return archive.read(entry)

    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    return [(entry.filename, entry.file_size, partial(read, entry)) for entry in entries]


def _tarred(path: Path) -> list[Packed]:
    archive: Any = tarfile.open(path)  # noqa: SIM115
    if not isinstance(archive.fileobj, io.BufferedReader):
        with archive as compressed:
            archive = tarfile.TarFile(fileobj=_decompressed(compressed.fileobj))
    entries = [entry for entry in archive if entry.isfile()]
    # tarfile takes a damaged or missing header for the end, and would lose the later files.
    archive.fileobj.seek(archive.offset)
    if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise ValueError("it is damaged or cut short")

    def read(entry: tarfile.TarInfo) -> bytes:
        return archive.extractfile(entry).read()

    return [(entry.name, entry.size, partial(read, entry)) for entry in entries]


def _decompressed(stream: IO[bytes]) -> IO[bytes]:
    """Decompress to a temporary file, since each backward seek would restart the stream.

    Reading to the end also verifies the stream's checksum, which tarfile never reaches.
    """
    copy = TemporaryFile()  # noqa: SIM115
    stream.seek(0)
    while chunk := stream.read(CHUNK_BYTES):
        try:
            copy.write(chunk)
            copy.flush()
        except OSError as error:
            raise MachineError(
                f"cannot decompress an archive in {gettempdir()}: {error}; set TMPDIR"
            ) from error
    copy.seek(0)
    return copy

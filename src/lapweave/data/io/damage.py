"""Turning a library's failure on a damaged file into a message."""

from collections.abc import Iterator
from contextlib import contextmanager

from lapweave._utils.errors import InputError, MachineError


@contextmanager
def reading(what: object) -> Iterator[None]:
    """Name `what` in any failure. Decompressors and parsers raise every kind of exception."""
    try:
        yield
    except (InputError, MachineError, MemoryError, ImportError):
        raise
    except Exception as error:
        raise InputError(f"cannot read {what}: {error}") from error

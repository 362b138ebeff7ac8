"""Turning a library's failure on a damaged file into a message."""

from collections.abc import Iterator
from contextlib import contextmanager

from lapweave._utils.errors import InputError, MachineError


@contextmanager
def reading(what: object) -> Iterator[None]:
    """Turn any error into an InputError that names `what`, since parsers raise all kinds.

    It also works as a decorator: `reading(what)(function)`.
    """
    try:
        yield
    except (InputError, MachineError, MemoryError, ImportError):
        raise
    except Exception as error:
        raise InputError(f"cannot read {what}: {error}") from error

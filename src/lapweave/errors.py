"""The errors that are shown as a message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something the user gave is wrong; the message names the cause."""


class MachineError(RuntimeError):
    """This machine cannot do the work: it lacks memory, a package or a sound file.

    Unlike a method's failure, this is never stored as a result, since another machine may succeed.
    """


def unknown(what: str, name: object, valid: Iterable[str]) -> str:
    """Say that a name is unknown, and give the nearest valid one."""
    nearest = get_close_matches(str(name).lower(), list(valid), n=1, cutoff=0)
    return f"unknown {what} {name!r}" + (f"; did you mean {nearest[0]!r}?" if nearest else "")


# These depend on the machine, so they end a job instead of becoming a stored result.
FATAL = (MachineError, MemoryError, OSError, ImportError)


def cause_of(error: Exception) -> str:
    named = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return " ".join(named.split())

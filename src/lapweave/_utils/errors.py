"""The errors that are shown as a message, without a traceback."""

import os
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from pathlib import Path
from traceback import extract_tb

from lapweave._utils.locations import PACKAGE, SCRIPTS

STDLIB = str(Path(os.__file__).parent)
MAX_CHOICES = 60  # that a message lists: enough for all methods or datasets, but not for all rows


class InputError(ValueError):
    """A `ValueError` for data, options or a config that cannot be used. Its message says why.

    Examples
    --------
    >>> from lapweave import InputError, build_matrix
    >>> try:
    ...     build_matrix("tpca", [[0], [1], [3]], k=1)
    ... except InputError as error:
    ...     print(error)
    unknown method 'tpca'; did you mean 'tcpa'?
    """


class NotApplicable(InputError):
    """A method raises this on data that it is not meant for. A benchmark then skips the cell.

    Examples
    --------
    >>> from lapweave import NotApplicable
    >>> def sign_of_first_feature(graph, y):
    ...     if y.max() > 1:
    ...         raise NotApplicable("it separates two classes only")
    ...     return graph.X[:, :1] * [-1, 1]
    """


class TimedOut(InputError):
    """A cell or a matrix took longer than its experiment's `time_limit`."""


class MachineError(RuntimeError):
    """This machine cannot do the work: it lacks memory, a package or an undamaged file.

    Unlike a method's failure, this is never stored as a result, since another machine may succeed.
    """


def unknown(what: str, name: object, valid: Iterable[str]) -> str:
    """Say that a name is unknown, and give a valid one that is close to it, or else the choices."""
    choices = sorted(set(valid))
    by_lowercase = {choice.lower(): choice for choice in choices}
    problem = f"unknown {what} {name!r}"
    if close := get_close_matches(str(name).lower(), by_lowercase, n=1):
        return f"{problem}; did you mean {by_lowercase[close[0]]!r}?"
    if not choices:
        return f"{problem}; there is none to choose from."
    rest = f" and {len(choices) - MAX_CHOICES:,} more" if len(choices) > MAX_CHOICES else ""
    return f"{problem}; the choices are {', '.join(map(repr, choices[:MAX_CHOICES]))}{rest}."


def require_known(what: str, names: Iterable[str], valid: Collection[str]) -> None:
    if wrong := [name for name in names if name not in valid]:
        raise InputError(unknown(what, wrong[0], valid))


# These depend on the machine, so they end a job instead of becoming a stored result.
FATAL = (MachineError, MemoryError, OSError, ImportError)


def is_repeatable(error: BaseException) -> bool:
    """Whether the same data and options would fail again, so that the failure is a result."""
    return isinstance(error, InputError | ArithmeticError) or type(error).__name__ == "LinAlgError"


ERRORS_BY_STATUS = {"skipped": NotApplicable, "timed out": TimedOut}


def status_of(error: BaseException) -> str:
    """How the `status` of a cell that raised this error begins."""
    fitting = (status for status, kind in ERRORS_BY_STATUS.items() if isinstance(error, kind))
    return next(fitting, "failed")


def cause_of(error: BaseException) -> str:
    """The error in one line, with the last place in users' code that it passed through."""
    named = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    libraries = (str(PACKAGE), str(SCRIPTS), STDLIB, "<")
    places = [
        f" ({Path(frame.filename).name}, line {frame.lineno})"
        for frame in extract_tb(error.__traceback__)
        if not frame.filename.startswith(libraries) and "site-packages" not in frame.filename
    ]
    return " ".join(named.split()) + "".join(places[-1:])

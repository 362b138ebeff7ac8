"""Checking names that a user typed."""

from collections.abc import Collection, Iterable

from lapweave._utils.errors import InputError, unknown


def require_known(what: str, names: Iterable[str], valid: Collection[str]) -> None:
    """Raise for the first name that is not valid, suggesting the nearest one that is."""
    if wrong := [name for name in names if name not in valid]:
        raise InputError(unknown(what, wrong[0], valid))

"""Data whose column or array of labels does not exist yet, as opposed to a mistyped name."""

from collections.abc import Iterable
from difflib import get_close_matches

from lapweave._utils.errors import InputError
from lapweave._utils.text import normalized

LIKENESS = 0.75  # "lable" and "labels" are this like "label", but "level" is not


class NoLabelsError(InputError):
    """Nothing in the file has the name that the labels were looked for under."""


def require_new_name(name: str, present: Iterable[str], source: object) -> None:
    """With a slip in their name, the real labels would be missed, or even become a feature."""
    wanted, names = normalized(name), {normalized(other): other for other in present}
    swapped = [other for other in names if sorted(other) == sorted(wanted)]
    if close := swapped or get_close_matches(wanted, names, cutoff=LIKENESS):
        raise InputError(
            f"{source} has no {name!r}; did you mean {names[close[0]]!r}? To start new labels, "
            "give --label a name that is less like it"
        )

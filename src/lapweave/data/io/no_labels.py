"""Data whose column or array of labels does not exist yet, as opposed to a mistyped name."""

from collections.abc import Iterable
from difflib import get_close_matches

import numpy as np

from lapweave._utils.errors import InputError
from lapweave._utils.text import normalized
from lapweave.numerics.arrays import Array

LIKENESS = 0.75  # "lable" and "labels" are this like "label", but "level" is not
NAME_WORDS = 2  # at most
SHORT_TEXTS = 0.1  # the share of sentences that may be as short as a name
SAMPLE_ROWS = 200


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


def names_its_texts(cells: Array) -> bool:
    """Whether short names stand above sentences. Without labels, nothing else shows that header."""
    is_short = np.strings.count(cells[: SAMPLE_ROWS + 1], " ") < NAME_WORDS
    below = is_short[1:] & (cells[1 : SAMPLE_ROWS + 1] != "")
    filled = (cells[1 : SAMPLE_ROWS + 1] != "").sum(axis=0)
    return bool(is_short[0].all() and (below.sum(axis=0) < SHORT_TEXTS * filled).any())

"""Recognizing the columns that `lapweave predict` added to a table, which are never features."""

from collections.abc import Sequence

from lapweave._utils.text import normalized

ADDED = ("predicted", "confidence", "unreached", "suspect", "label_next")


def added_columns(names: Sequence[str]) -> list[int]:
    """Their positions. One such name alone is a column of the user's own."""
    found = [i for i, name in enumerate(names) if normalized(name) in map(normalized, ADDED)]
    return found if len(found) == len(ADDED) else []

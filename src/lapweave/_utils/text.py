"""Comparing, sorting and parsing text that people typed."""

import math
import re
import unicodedata


def normalized(text: str) -> str:
    """A form for comparing names, which ignores letter case, underscores and extra spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())


def natural_order(text: str) -> list[str | int]:
    """A sort key that puts 2 before 10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", text))]


def as_number(text: str) -> float:
    """The number that the text spells, or NaN."""
    try:
        return float(text)
    except ValueError:
        return math.nan


def legible(path: object) -> str:
    r"""Escape the bytes of a file name that are not UTF-8, as in caf\xe9, so it can be written."""
    return str(path).encode(errors="surrogateescape").decode(errors="backslashreplace")

"""The rules for labels: which values mean "unlabeled", and how classes are numbered.

None, NaN, a blank and -1 mean unlabeled. A file holds only text, so there `parse_labels` also reads
spellings such as "NA" as None, and decides whether -1 is a class.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lapweave._utils.errors import InputError
from lapweave._utils.text import as_number, natural_order, normalized
from lapweave.numerics.arrays import UNLABELED, Array, Labels

# NumPy turns NaN and -1 into text when it puts them in an array with strings.
BLANK = ("", "nan")
MINUS_ONE = ("-1", "-1.0")
BLANK_IN_FILES = (*BLANK, "na", "n/a", "#n/a", "<na>", "null", "?")
NULL_OBJECTS = ("None", "NaN", "<NA>", "NaT")  # as Python and pandas print them


def encode_labels(
    labels: Sequence[Any], key: Callable[[Any], Any] | None = lambda c: (natural_order(c), c)
) -> tuple[Labels, list[Any]]:
    """Each label's class number, with -1 for None, and the classes as sorted by `key`."""
    try:
        classes = sorted(set(labels) - {None}, key=key)
    except TypeError:
        raise InputError("the labels mix text and numbers; use one kind") from None
    codes = {name: code for code, name in enumerate(classes)}
    return np.array([codes.get(label, UNLABELED) for label in labels], np.int32), classes


def is_labeled(y: Array) -> Array:
    """Which entries of an array of any type are labels."""
    if y.dtype.kind not in "OUST":
        return (y == y) & (y != UNLABELED)  # NaN differs from itself
    text = np.strings.strip(y.astype(object).astype(str))
    is_text = np.array([isinstance(label, str) for label in y.tolist()], bool)
    return ~np.isin(text, BLANK + MINUS_ONE) & (is_text | ~np.isin(text, NULL_OBJECTS))


def parse_labels(cells: Sequence[str], minus_one: str | None = None) -> list[str | None]:
    """The labels that a file's cells spell, with None for unlabeled.

    `minus_one` is "class" or "unlabeled" if the user has said what -1 means.
    """
    names = {cell: _parse_label(cell) for cell in dict.fromkeys(cells)}
    given = set(names.values()) - {None}
    values = np.array([as_number(name or "") for name in given])
    if len(given) > max(10, len(cells) / 2) and np.isfinite(values).all() and (values % 1).any():
        raise InputError("the labels look like measurements; name the column of classes as `label`")
    if "-1" in given and (minus_one or _meaning_of_minus_one(set(names.values()))) != "class":
        names = {cell: None if name == "-1" else name for cell, name in names.items()}
    spellings: dict[str, str] = {}
    for name in filter(None, names.values()):
        first = spellings.setdefault(normalized(name).rstrip("."), name) if len(name) > 1 else name
        if first != name:
            raise InputError(
                f"the labels {first!r} and {name!r} may be one class; "
                "spell them alike if they are, and rename one if they are not"
            )
    return [names[cell] for cell in cells]


def _meaning_of_minus_one(names: set[str | None]) -> str:
    """-1 is scikit-learn's mark for no label, but also a usual class among signed numbers."""
    others = [name for name in names if name and name != "-1"]
    values = {as_number(name) for name in others}
    are_numbers = np.isfinite(list(values)).all()
    if are_numbers and (values == {1} or any(name[0] in "+-" for name in others)):
        return "class"
    if are_numbers and None in names:
        raise InputError(
            "some labels are -1 and others are blank or NA, so -1 could be a class or mean no "
            "label. If it means no label, mark all such rows in one way; if it is a class, rename "
            "it. In a config, `minus_one: unlabeled` or `minus_one: class` settles it too"
        )
    return "unlabeled"


def _parse_label(cell: str) -> str | None:
    """Drop the quote that keeps a spreadsheet from running a formula, and read −1.0 as -1."""
    name = re.sub(r"^'(?=[-+=@].*(?<!')$)", "", unicodedata.normalize("NFC", cell).strip())
    name = re.sub(r"^−(?=[\d.,]+$)", "-", name)
    name = re.sub(r"^([-+]?\d+)[.,]0+$", r"\1", name)
    return None if name.casefold() in BLANK_IN_FILES else name

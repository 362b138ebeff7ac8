"""The rules for labels: which values mean "unlabeled", and how classes are numbered.

None, NaN, a blank, -1 and words like "unlabeled" mean unlabeled. A file holds only text, so there
`parse_labels` also reads spellings such as "NA" as None, and decides whether -1 is a class. A word
like "unknown" can be either, which `without_marks` decides.
"""

import re
import shlex
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from lapweave._utils.errors import InputError, unknown
from lapweave._utils.text import as_number, natural_order, normalized
from lapweave.numerics.arrays import UNLABELED, Array, Labels

# NumPy turns NaN and -1 into text when it puts them in an array with strings.
BLANK = ("", "nan")
MINUS_ONE = ("-1", "-1.0")
BLANK_IN_FILES = (*BLANK, "na", "n/a", "#n/a", "<na>", "null", "?")
NO_LABEL = ("unlabeled", "unlabelled", "not labeled", "not labelled", "no label", "tbd")
# These often mean no label too, but each is a class somewhere. The first two are common classes.
COMMON_CLASSES = ("unknown", "none")
DOUBTFUL = (
    *COMMON_CLASSES,
    *("unk", "unassigned", "unclassified", "unannotated", "undefined", "undetermined", "missing"),
    *("todo", "to do", "pending", "-", "--", "---", "–", "—", ".", "??", "???"),
)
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
    spelled = (x.decode(errors="replace") if isinstance(x, bytes) else str(x) for x in y.tolist())
    text = np.array([label.strip() for label in spelled], str)
    is_text = np.array([isinstance(label, str) for label in y.tolist()], bool)
    words = [word for word in set(text.tolist()) if normalized(word) in NO_LABEL]
    return ~np.isin(text, [*BLANK, *MINUS_ONE, *words]) & (is_text | ~np.isin(text, NULL_OBJECTS))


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
        first = spellings.setdefault(spelling_key(name), name)
        if first != name and normalized(name) not in NO_LABEL:
            raise InputError(
                f"the labels {first!r} and {name!r} may be one class; "
                "spell them alike if they are, and rename one if they are not"
            )
    return [names[cell] for cell in cells]


def spelling_key(name: str) -> str:
    """It is equal for labels that may be one class. Single letters, such as a and A, differ."""
    return name if len(name) == 1 else f"{normalized(name).rstrip('.')}."


def without_marks(
    labels: Sequence[str | None], marks: Sequence[str] | Literal["guess"] | None
) -> tuple[list[str | None], list[str]]:
    """The labels with None for each word that means no label, and sentences on the decisions.

    `marks` lists such words beside the plain ones, like "unlabeled"; an empty list makes every
    word a class. "guess" says that some rows lack a label, so that a word like "unknown" stands
    for them if nothing else does.
    """
    counts = Counter(labels)
    spelled = {name: normalized(name) for name in counts if name}
    found = {name for name in spelled if spelled[name] in NO_LABEL and marks != []}
    words = [name for name in spelled if spelled[name] in DOUBTFUL]
    if "+" in counts:  # then "-" is its opposite
        words = [word for word in words if "-" not in word]
    if marks == "guess":
        if not found and None not in counts and len(spelled) - len(words) > 1:
            is_most = {word: counts[word] > len(labels) / 2 for word in words}
            found = {w for w in words if spelled[w] not in COMMON_CLASSES or is_most[w]}
    elif marks is None:
        for word in (word for word in words if counts[word] > len(labels) / 2):
            advice = "if it means no label, list it under `unlabeled`; if not, set `unlabeled: []`"
            warnings.warn(f"most rows have the label {word!r}, a class; {advice}", stacklevel=2)
    else:
        stated = {normalized(_parse_label(mark) or "") for mark in marks} - {"", "-1"}
        if strays := stated.difference(spelled.values()):
            raise InputError(f"unlabeled: {unknown('label', min(strays), spelled)}")
        found |= {name for name in spelled if spelled[name] in stated or name in marks}
        words = []
    notes = [_decision(word, counts[word], word in found) for word in words]
    notes += [f"{name!r} was read as no label." for name in sorted(found.difference(words))]
    return [None if label in found else label for label in labels], notes


def _decision(word: str, count: int, is_mark: bool) -> str:
    read = f"The label {word!r} ({count:,} rows) was read as"
    if is_mark:
        return f'{read} no label; if it is a class, give --unlabeled "".'
    return f"{read} a class; if it means no label, give --unlabeled={shlex.quote(word)}."


def _meaning_of_minus_one(names: set[str | None]) -> str:
    """-1 is scikit-learn's mark for no label, but also a usual class among signed numbers."""
    names = {None if name and normalized(name) in NO_LABEL + DOUBTFUL else name for name in names}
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


def as_whole_number(name: str) -> str:
    """A class or a node that was saved as a float, 3.0 or 3.000e+00, as 3. Other text is kept."""
    if re.fullmatch(r"-?\d\.\d+e\+\d\d", name) and float(name).is_integer():
        return str(int(float(name)))
    return re.sub(r"^([-+]?\d+)[.,]0+$", r"\1", name)


def _parse_label(cell: str) -> str | None:
    """Drop the quote that keeps a spreadsheet from running a formula, and read −1.0 as -1."""
    name = re.sub(r"^'(?=[-+=@].*(?<!')$)", "", unicodedata.normalize("NFC", cell).strip())
    name = re.sub(r"^−(?=[\d.,]+$)", "-", name)
    name = as_whole_number(name)
    return None if name.casefold() in BLANK_IN_FILES else name

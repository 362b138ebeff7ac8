"""Telling a column's kind from its cells. Neither labels nor the order of rows play a part."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Literal

import numpy as np

from lapweave._utils.errors import InputError
from lapweave.data.columns.column import Kind, is_missing
from lapweave.data.columns.dates import looks_like_date
from lapweave.data.columns.ids import words_of
from lapweave.data.columns.numbers import NumberCells
from lapweave.data.columns.spellings import BOOLEANS, FALSE, TRUE, as_category
from lapweave.data.columns.vectors import looks_like_vector
from lapweave.data.table import Table

# Codes mix numbers and other text, and are read as categories. The last three are not features.
Finding = Kind | Literal["codes", "id", "remarks", "empty"]

REMARKS_NAME = re.compile(r"(.* )?(remark|note|comment|memo)s?")
# Chinese, Japanese and Thai have no spaces, so there two characters count as a word.
WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]{1,2}|\S+")
FILE_NAME = re.compile(r".*\S\.[A-Za-z]\w{1,3}")
GRADE = re.compile(r"\d+[+A-Fa-f]|[<>≤≥]=? ?\d+")
FEW_REMARKS = 5  # so many different words, such as "refused", leave a column one of numbers
FEW_CATEGORIES = 12
SAMPLE = 1000  # texts whose words are counted


def kind_of(table: Table, column: int, cells: NumberCells) -> Finding:
    if cells.cells.ndim == 2:
        return "vector"
    if cells.plain is not None:
        if np.isnan(cells.plain).all():
            return "empty"
        return "category" if table.names[column] in table.categories else "number"
    present = Counter({cell: n for cell, n in cells.counts.items() if not is_missing(cell)})
    if not present:
        return "empty"
    is_sparse = 2 * present.total() < len(cells.cells)
    named_remarks = REMARKS_NAME.fullmatch(words_of(table.names[column]))
    if is_sparse and named_remarks:
        return "remarks"
    if _are_booleans(present):
        return "boolean"
    as_numbers = _as_numbers(table, column, cells, present)
    if as_numbers == "number":
        return "number"
    if _most_are(looks_like_date, present):
        return "date"
    if _most_are(looks_like_vector, present):
        return "vector"
    is_unique = len(present) == len(cells.cells) or len(present) == present.total() > 20
    if _are_sentences(present) and (is_unique or _hardly_repeat(present)):
        return "remarks" if is_sparse else "text"
    if named_remarks and not named_remarks[1]:
        return "remarks"
    return "id" if is_unique else as_numbers or "category"


def _are_booleans(present: Counter[str]) -> bool:
    """Without a whole word, single letters must come as a pair: they could also be categories."""
    if len(present) > FEW_CATEGORIES:
        return False
    words = {as_category(cell).casefold() for cell in present}
    is_spelled_out = words <= BOOLEANS.keys() and not words.isdisjoint(TRUE + FALSE)
    return is_spelled_out or words in ({"t", "f"}, {"y", "n"})


def _as_numbers(
    table: Table, column: int, cells: NumberCells, present: Counter[str]
) -> Literal["number", "codes"] | None:
    """A few stray remarks leave a column one of numbers. Many different ones make it codes."""
    if _are_grades(cells, present):
        return None
    numbers = cells.in_unit(cells.unit)
    share = sum(present[cell] for cell in numbers) / present.total()
    in_other_units = sum(present[cell] for cell in cells.quantities if cell not in numbers)
    if in_other_units > max(1, 0.05 * present.total()):
        if len(present) <= FEW_CATEGORIES and not _hardly_repeat(present, above=0):
            return None  # such as 6 months, 1 year and 2 years
        if len(cells.units) <= 3 and share + in_other_units / present.total() > 0.9:
            other = next(cell for cell in cells.quantities if cell not in numbers)
            raise InputError(
                f"{table.place_of(other, column)}: {other!r} is not in the same unit as "
                f"{min(numbers)!r}; use one unit, or {table.how_to_state(column, 'category', 'id')}"
            )
    few_remarks = len(present) - len(numbers) <= min(FEW_REMARKS, max(1, len(numbers) - 1))
    if share >= 0.9 or (few_remarks and (share > 0.5 or len(numbers) > FEW_CATEGORIES)):
        return "number"
    return "codes" if share >= 0.5 else None


def _are_grades(cells: NumberCells, present: Counter[str]) -> bool:
    """Whether a few whole numbers stand beside common values like 3+ or 2a, which are no slips."""
    if len(present) > FEW_CATEGORIES or _hardly_repeat(present, above=0):
        return False
    in_grades = sum(n for cell, n in present.items() if GRADE.fullmatch(cell))
    are_whole = [cell.isdecimal() for cell in cells.in_unit("")]
    return any(are_whole) and all(are_whole) and in_grades > max(1, 0.05 * present.total())


def _most_are(test: Callable[[str], bool], present: Counter[str]) -> bool:
    return 2 * sum(n for cell, n in present.items() if test(cell)) > present.total()


def _hardly_repeat(present: Counter[str], above: int = FEW_CATEGORIES) -> bool:
    """Whether too many values are rare for them to serve as categories."""
    in_rare_values = sum(n for n in present.values() if n < 3)
    is_varied = len(present) > 100 or 2 * in_rare_values > present.total()
    return is_varied and (len(present) > above or 2 * len(present) > present.total())


def _are_sentences(cells: Iterable[str]) -> bool:
    """Names of people and places have several words too, but few that are not capitalized."""
    texts = sorted(cells)
    texts = texts[:: 1 + len(texts) // SAMPLE]
    words = [word for text in texts for word in WORD.findall(text) if any(map(str.isalpha, word))]
    length = len(words) / len(texts)
    is_numbering = len(texts) > 1 and len({re.sub(r"\d+", "", text) for text in texts}) == 1
    if (is_numbering and length < 4) or all(map(FILE_NAME.fullmatch, texts)):
        return False  # such as "test sample 12" and "my cats/photo 3.jpg"
    uncapitalized = sum(word[0].isalpha() and not word[0].isupper() for word in words)
    return length >= 5 or (length >= 2 and uncapitalized >= len(texts))

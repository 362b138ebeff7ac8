"""Dates and times in their usual spellings, as days since 1970."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from lapweave._utils.errors import InputError
from lapweave.data.table import Table
from lapweave.numerics.arrays import Array

CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[ap]m)?"
TIME = rf"(?:(?:t|,?\s+){CLOCK}\s?(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?)?)?"
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},?\s)?"
DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
NAMED_MONTH = (
    rf"{WEEKDAY}(?:{DAY}[-/\s]?{MONTH}|{MONTH}[-\s]{DAY}(?!\d)),?[-/\s]?"  # up to the year
)
# The day and the month come in either order here, and in no other spelling.
EITHER_ORDER = re.compile(rf"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{{4}}|\d\d)({TIME})", re.IGNORECASE)
ONE_ORDER = re.compile(
    rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|(?:19|20)\d\d-(?:0[1-9]|1[012])|{MONTH}[-\s]\d{{4}}"
    rf"|{NAMED_MONTH}(?:\d{{4}}|\d\d)){TIME}",
    re.IGNORECASE,
)
TIME_OF_DAY = re.compile(CLOCK, re.IGNORECASE)
CENTURY_TURNS_AT = 69  # as in POSIX, 68 is 2068 and 69 is 1969
SHORT_YEAR = re.compile(rf"({NAMED_MONTH})(\d\d)({TIME})", re.IGNORECASE)
# These two look like numbers, so they are dates only in a column that is known to hold dates.
COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:\.0)?")
SERIAL = re.compile(r"[1-6]\d{4}(?:[.,]\d+)?")  # a spreadsheet's count of days, from 1927 to 2091
SERIAL_OF_1970 = 25569


def looks_like_date(cell: str) -> bool:
    cell = _plain(cell)
    if found := EITHER_ORDER.fullmatch(cell):
        earlier, later = sorted([int(found[1]), int(found[3])])
        return 1 <= earlier <= 12 and later <= 31
    return bool(ONE_ORDER.fullmatch(cell) or TIME_OF_DAY.fullmatch(cell))


def is_day_first(
    table: Table, column: int, cells: Iterable[str], known: bool | None
) -> bool | None:
    """The order that the cells prove, or else the `known` one. None if they need no order."""
    proofs: dict[bool, str] = {}
    doubtful = None
    for cell in cells:
        if (found := EITHER_ORDER.fullmatch(_plain(cell))) and looks_like_date(cell):
            first, second = int(found[1]), int(found[3])
            if max(first, second) > 12:
                proofs.setdefault(first > 12, cell)
            elif first != second:
                doubtful = doubtful or cell
    if len(proofs) == 2:
        raise InputError(
            f"{table.place_of(proofs[True], column)}: {proofs[True]!r} has the day first, but "
            f"{proofs[False]!r} has the month first; write the dates in one way"
        )
    if doubtful and not proofs and known is None:
        raise InputError(
            f"{table.place_of(doubtful, column)}: {doubtful!r} could have the day or the month "
            "first; write dates as 2024-12-31, or "
            + table.how_to_state(column, "date-dmy", "date-mdy", "category")
        )
    return next(iter(proofs), known)


def days(cells: list[str], day_first: bool | None) -> Array:
    """Days since 1970 in UTC, with NaN for a cell that is no date. A time alone is on day 0."""
    import pandas as pd

    spelled = [_unambiguous(_plain(cell), bool(day_first)) for cell in cells]
    times = pd.to_datetime(spelled, format="mixed", utc=True, errors="coerce")
    microseconds = times.tz_localize(None).to_numpy("datetime64[us]") - np.datetime64(0, "us")
    values = microseconds / np.timedelta64(1, "D")
    for row, cell in enumerate(cells):
        if SERIAL.fullmatch(cell):
            values[row] = float(cell.replace(",", ".")) - SERIAL_OF_1970
    return values


def _plain(cell: str) -> str:
    """The cell with ASCII in place of full-width characters and special spaces."""
    return unicodedata.normalize("NFKC", cell)


def _full_year(year: str) -> str:
    """pandas would choose the century by today's date."""
    return year if len(year) > 2 else ("20" if int(year) < CENTURY_TURNS_AT else "19") + year


def _unambiguous(cell: str, day_first: bool) -> str | None:
    """A spelling that leaves pandas nothing to guess."""
    if found := EITHER_ORDER.fullmatch(cell):
        first, _, second, year, time = found.groups()
        day, month = (first, second) if day_first else (second, first)
        return f"{_full_year(year)}-{month:0>2}-{day:0>2}{time}" if int(month) <= 12 else None
    if TIME_OF_DAY.fullmatch(cell):
        return f"1970-01-01 {cell}"
    if found := COMPACT.fullmatch(cell):
        return "-".join(found.groups())
    if not ONE_ORDER.fullmatch(cell):
        return None
    found = SHORT_YEAR.fullmatch(cell)
    return f"{found[1]}{_full_year(found[2])}{found[3]}" if found else cell

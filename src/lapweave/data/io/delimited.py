"""Text whose cells are separated by commas, semicolons, tabs, bars or spaces."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from lapweave._utils.text import normalized
from lapweave.data.io.grid import NUMBER, Grid, grid_of

# In order of preference: beside semicolons, commas are decimal marks.
DELIMITERS = ("\t", ";", ",", "|", " ")
SAMPLE_ROWS = 200
COMMENT = re.compile(r"[#%]+(\s+|$)")
MAX_CELL_CHARACTERS = 2**30

# The standard doubles a quote within quotes, and R's `write.table` puts a backslash before it.
QUOTINGS: list[dict[str, Any]] = [{}, {"escapechar": "\\"}]
NO_QUOTING = {"quoting": csv.QUOTE_NONE}  # most programs that write tabs quote nothing


def read_delimited(lines: list[str], wanted: Sequence[str], is_csv: bool) -> Grid:
    """`wanted` has names that the header may hold, which help to recognize the delimiter."""
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    if lines and re.fullmatch(r"sep=.\n", lines[0]):  # a hint for Excel, and no part of the table
        lines = ["", *lines[1:]]
    names = {normalized(name) for name in wanted if not name.isdecimal()}
    delimiter, width = _delimiter(lines, names, is_csv)
    if delimiter == " ":
        lines = _without_comments(lines, names, width)
    errors = []
    for quoting in QUOTINGS + [NO_QUOTING] * (delimiter == "\t"):
        try:
            return _parse(lines, delimiter, width, quoting)
        except csv.Error as error:
            errors.append(error)
    raise errors[0]


def _parse(lines: list[str], delimiter: str, width: int, quoting: dict[str, Any]) -> Grid:
    reader = _reader(lines, delimiter, strict=True, **quoting)
    ends: list[int] = []
    comments = []

    def rows() -> Iterator[list[str]]:
        start = 1
        try:
            for row in reader:
                # A row of the right width is data, as in a column of hashtags or colors.
                if ends and len(row) != width and row and row[0].startswith("#"):
                    comments.append(start)
                elif any(map(str.strip, row)):
                    ends.append(reader.line_num)
                    yield row
                start = reader.line_num + 1
        except csv.Error:
            raise csv.Error(f"a quoted cell that starts in line {start} is not closed") from None

    grid = grid_of(rows())
    grid.delimiter, grid.lines, grid.line_count = delimiter, ends, len(lines)
    if comments:
        grid.notes.append(f"Skipped {len(comments):,} comment lines, from line {comments[0]} on.")
    return grid


def _reader(lines: Iterable[str], delimiter: str, **dialect: Any) -> Any:
    if delimiter == " ":
        lines = (line.replace("\t", " ").replace("\xa0", " ").strip() for line in lines)
    else:  # spaces after a closing quote would be an error
        lines = (line.rstrip(" \n") + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, **dialect)


def _delimiter(lines: list[str], names: set[str], is_csv: bool) -> tuple[str, int]:
    """The delimiter that gives most rows one width, and that width.

    `csv.Sniffer` will not do: titles, decimal commas and sentences all mislead it.
    """
    best, best_evidence = (",", 1), (False, 0, False)
    for delimiter in DELIMITERS:
        rows: list[list[str]] = []
        content = (line for line in lines if line.strip() and not COMMENT.match(line))
        with suppress(csv.Error):
            rows.extend(islice(_reader(content, delimiter), SAMPLE_ROWS))
        if not rows:
            continue
        width, count = max(Counter(map(len, rows)).items(), key=lambda pair: pair[::-1])
        if width == 1 or (delimiter == " " and _is_prose(rows, width, count, is_csv)):
            continue
        is_named = any(names.intersection(map(normalized, row)) for row in rows[:5] if row[1:])
        is_numeric = all(NUMBER.fullmatch(cell) for cell in rows[-1] if cell)
        if (evidence := (is_named, count, is_numeric)) > best_evidence:
            best, best_evidence = (delimiter, width), evidence
    return best


def _is_prose(rows: list[list[str]], width: int, count: int, is_csv: bool) -> bool:
    """Whether the spaces stand between the words of a cell, or after another delimiter."""
    follows_delimiter = sum(row[0].endswith((",", ";", "|")) for row in rows) > len(rows) / 2
    is_one_column = (len(rows[0]) == 1 or (is_csv and width == 2)) and rows[-1][0][:1].isalpha()
    return follows_delimiter or is_one_column or count < len(rows) / 2


def _without_comments(lines: list[str], names: set[str], width: int) -> list[str]:
    """Blank the comments, but for a header such as NumPy's `savetxt` writes."""

    def uncommented(line: str) -> str:
        if not (mark := COMMENT.match(line)):
            return line
        words = line[mark.end() :].split()
        is_header = len(words) == width and names.intersection(map(normalized, words))
        return " ".join(words) if is_header else ""

    return list(map(uncommented, lines))

"""Weka's ARFF files. SciPy's reader knows neither sparse rows nor string attributes."""

import re
from collections.abc import Iterator
from itertools import chain

from lapweave.data.io.grid import Grid, grid_of, require_room

QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
TOKEN = re.compile(rf"""{QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+""")
# Weka needs quotes around a value with spaces, but other programs leave them out.
VALUE = re.compile(rf"""{QUOTED}|%.*|[^\s,%][^,\t%]*""")
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def read_arff(lines: list[str]) -> Grid:
    numbered = enumerate(lines, 1)
    attributes = list(_attributes(numbered))
    require_room(len(lines), len(attributes))
    names = [name for name, _ in attributes]
    # A sparse row leaves out each 0, and the first value of each nominal attribute.
    omitted = [values[0] if values else "0" for _, values in attributes]
    grid = grid_of(chain([names], _rows(numbered, omitted)), is_named=True)
    # As one feature, 0 and 1 say all that two categories would.
    grid.categories = frozenset(name for name, values in attributes if set(values) - {"0", "1"})
    return grid


def _attributes(numbered: Iterator[tuple[int, str]]) -> Iterator[tuple[str, list[str]]]:
    """Each attribute's name, and its values if it is nominal. This reads up to the data."""
    for _, line in numbered:
        keyword, *words = _split(TOKEN, line) or [""]
        if keyword.lower() == "@data":
            return
        if keyword.lower() == "@attribute":
            name, kind, *values = words
            if kind.lower() == "relational":
                raise ValueError(f"the attribute {name!r} is relational, so it is not one column")
            yield name, [value for value in values if value != "}"] if kind == "{" else []
    raise ValueError("it has no @data line")


def _rows(numbered: Iterator[tuple[int, str]], omitted: list[str]) -> Iterator[list[str]]:
    width = len(omitted)
    for number, line in numbered:
        if line.lstrip().startswith("{"):
            row = _sparse_row(_split(TOKEN, line), omitted)
        else:
            row = _split(VALUE, line)
            row = row if len(row) == width else _split(TOKEN, line)
            if row[width:][:1] == ["{"]:
                row = row[:width]  # the rest is the instance's weight
        if row and len(row) != width:
            raise ValueError(f"line {number} has {len(row)} values for {width} attributes")
        if row:
            yield ["" if value == "?" else value for value in row]


def _sparse_row(tokens: list[str], omitted: list[str]) -> list[str]:
    row, pairs = omitted.copy(), tokens[1 : tokens.index("}")]
    for column, value in zip(pairs[::2], pairs[1::2], strict=True):
        row[int(column)] = value
    return row


def _split(pattern: re.Pattern[str], line: str) -> list[str]:
    return [_unquoted(token.strip()) for token in pattern.findall(line) if token[0] != "%"]


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[1]), token[1:-1])

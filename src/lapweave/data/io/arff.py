"""Weka's ARFF files. SciPy's reader knows neither sparse rows nor string attributes."""

import re
from collections.abc import Iterator

from lapweave.data.io.grid import Grid, grid_of, require_room

QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
TOKEN = re.compile(rf"""{QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+""")
# Weka needs quotes around a value with spaces, but other programs leave them out.
VALUE = re.compile(rf"""{QUOTED}|%.*|[^\s,%][^,\t%]*""")
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def read_arff(lines: list[str]) -> Grid:
    return grid_of(_rows(lines), is_named=True)


def _rows(lines: list[str]) -> Iterator[list[str]]:
    """The attributes' names, and then each instance."""
    numbered = enumerate(lines, 1)
    names, omitted = [], []  # `omitted` has the values that a sparse row leaves out
    for _, line in numbered:
        keyword, *words = _split(TOKEN, line) or [""]
        if keyword.lower() == "@data":
            break
        if keyword.lower() == "@attribute":
            name, kind, *values = words
            if kind.lower() == "relational":
                raise ValueError(f"the attribute {name!r} is relational, so it is not one column")
            names.append(name)
            omitted.append(values[0] if kind == "{" else "0")
    else:
        raise ValueError("it has no @data line")
    require_room(len(lines), len(names))
    yield names
    for number, line in numbered:
        if line.lstrip().startswith("{"):
            row = _sparse_row(_split(TOKEN, line), omitted)
        else:
            row = _split(VALUE, line)
            row = row if len(row) == len(names) else _split(TOKEN, line)
            if row[len(names) :][:1] == ["{"]:
                row = row[: len(names)]  # the rest is the instance's weight
        if row and len(row) != len(names):
            raise ValueError(f"line {number} has {len(row)} values for {len(names)} attributes")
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

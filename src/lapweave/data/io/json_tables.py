"""JSON Lines, and JSON in the shapes that pandas' `to_json` writes."""

import json
from itertools import chain
from typing import Any

from lapweave.data.io.grid import Grid, as_text, grid_of, require_room


def read_json(lines: list[str]) -> Grid:
    records = _records(lines)
    if not all(isinstance(record, dict) for record in records):
        raise ValueError("it must hold an object for each row, as in JSON Lines")
    names = list(dict.fromkeys(chain.from_iterable(records)))
    require_room(len(records), len(names))
    rows = ([_cell(record.get(name)) for name in names] for record in records)
    return grid_of(chain([list(map(str, names))], rows), is_named=True)


def _records(lines: list[str]) -> list[Any]:
    filled = [line.strip() for line in lines if line.strip()]
    if len(filled) > 1 and filled[0].startswith("{") and filled[0].endswith("}"):
        return [_record(line, number) for number, line in enumerate(lines, 1) if line.strip()]
    document = json.loads("".join(lines))
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if {"columns", "data"} <= document.keys() <= {"columns", "data", "index"}:
        return [dict(zip(document["columns"], row, strict=True)) for row in document["data"]]
    if document.keys() == {"schema", "data"}:
        return document["data"]
    if all(isinstance(column, dict) for column in document.values()):  # pandas' default
        index = dict.fromkeys(chain.from_iterable(document.values()))
        return [{"": row} | {name: c.get(row) for name, c in document.items()} for row in index]
    if all(isinstance(column, list) for column in document.values()):
        rows = zip(*document.values(), strict=True)
        return [dict(zip(document, row, strict=True)) for row in rows]
    return [document]


def _record(line: str, number: int) -> Any:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {number} is not JSON: {error.msg}") from None


def _cell(value: Any) -> str:
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else as_text(value)

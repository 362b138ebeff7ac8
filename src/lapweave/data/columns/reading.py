"""Reading a table's columns: which are features, of what kind, and with what values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from lapweave._utils.errors import InputError
from lapweave.data.columns import dates, ids, notes
from lapweave.data.columns.column import Column, Kind, Parsed
from lapweave.data.columns.kinds import kind_of
from lapweave.data.columns.numbers import NumberCells, decimal_marks, refuse_cells
from lapweave.data.columns.spellings import as_boolean, as_category, as_text
from lapweave.data.columns.vectors import vectors
from lapweave.data.spec import StatedKind
from lapweave.data.table import Table
from lapweave.numerics.arrays import Array

STATED_ORDERS = {"date-dmy": True, "date-mdy": False}
FEATURE_KINDS: dict[str, Kind] = {
    **{kind: kind for kind in get_args(Kind)},
    **dict.fromkeys(STATED_ORDERS, "date"),
    "codes": "category",
}


@dataclass
class Reading:
    parsed: Parsed
    positions: list[int]  # of the parsed columns in the table
    ids: list[int]  # the positions of the columns that name or number the rows
    summary: str  # how the columns were read
    cautions: list[str]  # on columns and cells that were not used


def read_columns(
    table: Table, positions: Sequence[int], stated: Mapping[int, StatedKind], keep_all: bool = False
) -> Reading:
    """Find the kinds that are not `stated`, and parse the features among these columns.

    With `keep_all`, the user has chosen the columns, so none is taken for an id or for remarks.
    """
    cells = {i: NumberCells(table.column(i)) for i in positions}
    found: dict[int, str] = {}
    for i in positions:
        if i in stated:
            found[i] = stated[i]
        elif not keep_all and ids.is_named_like_id(table.names[i], i):
            found[i] = "id"
        else:
            found[i] = kind_of(table, i, cells[i])
    guessed = [i for i in positions if i not in stated]
    if not keep_all:
        found |= dict.fromkeys(_numeric_ids(table, guessed, found, cells), "id")
    if keep_all or FEATURE_KINDS.keys().isdisjoint(found.values()):
        # Short texts that never repeat are no ids if they are all that there is to go by.
        named = [] if keep_all else [i for i in guessed if ids.is_named_like_id(table.names[i], i)]
        found |= {i: "text" for i in guessed if found[i] in ("id", "remarks") and i not in named}
    used = [i for i in positions if found[i] in FEATURE_KINDS]
    if not used:
        raise InputError(f"{table.path} has no columns of features")
    columns = [
        Column(table.names[i], FEATURE_KINDS[found[i]], day_first=STATED_ORDERS.get(found[i]))
        for i in used
    ]
    parsed = _parsed(table, used, columns, cells, is_new=False)
    cautions = notes.on_findings(table, found) + notes.on_stray_cells(table, used, parsed)
    cautions += notes.on_letter_case(parsed)
    id_columns = [i for i in found if found[i] == "id"]
    return Reading(parsed, used, id_columns, notes.summary(table, parsed), cautions)


def read_like(table: Table, positions: Sequence[int], columns: Sequence[Column]) -> Reading:
    """Parse new rows, whose columns at these positions are of the kinds found earlier."""
    cells = {i: NumberCells(table.column(i)) for i in positions}
    parsed = _parsed(table, positions, columns, cells, is_new=True)
    return Reading(parsed, list(positions), [], "", notes.on_stray_cells(table, positions, parsed))


def id_columns(table: Table, positions: Sequence[int]) -> list[int]:
    """Those of these columns, which are not features, that could name the rows."""

    def is_id(i: int) -> bool:
        if ids.is_named_like_id(table.names[i], i):
            return True
        cells = NumberCells(table.column(i))
        if cells.plain is not None:
            return i == 0 and ids.counts_rows(cells.plain)
        return len(cells.counts) == len(cells.cells) and not cells.quantities

    return list(filter(is_id, positions))


def _numeric_ids(
    table: Table, guessed: list[int], found: Mapping[int, str], cells: Mapping[int, NumberCells]
) -> list[int]:
    """Leading columns that count the rows, and serial numbers unless their name says otherwise."""
    plain = {i: values for i in guessed if (values := cells[i].plain) is not None}
    plain = {
        i: values
        for i, values in plain.items()
        if found[i] == "number" and np.isfinite(values).all()
    }
    counters = []
    # Labels and other ids may stand before a counter, but no feature does.
    for i in (i for i in found if found[i] != "id"):
        in_runs = i in plain and i == 0 and not table.has_header and ids.counts_in_runs(plain[i])
        is_counter = in_runs or (i in plain and ids.counts_rows(plain[i]))
        later = (cells[j].cells for j in found if j > i)
        if not (is_counter and any((column != column[0]).any() for column in later)):
            break
        counters.append(i)
    if table.has_header:
        # A table of named numbers alone is taken as it stands.
        if all(i in plain or found[i] not in FEATURE_KINDS for i in found):
            return counters
        named = [i for i in plain if ids.SERIAL_NAME.fullmatch(ids.words_of(table.names[i]))]
        return counters + [
            i for i in named if ids.are_serial_numbers(plain[i]) or ids.counts_rows(plain[i])
        ]
    return counters + [i for i in plain if ids.are_serial_numbers(plain[i])]


def _parsed(
    table: Table,
    positions: Sequence[int],
    columns: Sequence[Column],
    cells: Mapping[int, NumberCells],
    is_new: bool,
) -> Parsed:
    pairs = list(zip(positions, columns, strict=True))
    for i, column in pairs:
        if cells[i].cells.ndim == 2 and column.kind != "vector":
            raise InputError(
                f"{table.place(0, i)}: a vector, in a column of the kind {column.kind}"
            )
    numeric = {i: cells[i] for i, column in pairs if column.kind == "number"}
    earlier = {i: column.decimal for i, column in pairs if column.delimiter == table.delimiter}
    marks = decimal_marks(table, numeric, earlier)
    results = []
    for i, column in pairs:
        if column.kind == "number":
            unit = cells[i].unit_like(column.unit) if is_new else cells[i].unit
            values = cells[i].values(marks[i] or ".", unit)
            column = replace(column, decimal=marks[i], delimiter=table.delimiter, unit=unit)
        elif column.kind == "vector":
            values = vectors(table, i, column.width if is_new else None)
            column = replace(column, width=values.shape[1])
        elif column.kind == "boolean" and cells[i].cells.dtype == float:
            values = np.where(np.isin(cells[i].cells, (0, 1)), cells[i].cells, np.nan)
        else:
            column, values = _from_strings(table, i, column)
        if values.dtype == float:
            refuse_cells(table, i, np.isinf(values))
        results.append((column, values))
    return Parsed(*zip(*results, strict=True))


def _from_strings(table: Table, position: int, column: Column) -> tuple[Column, Array]:
    """Parse each different cell once."""
    numbering: dict[str, int] = {}
    rows = [numbering.setdefault(cell, len(numbering)) for cell in table.strings(position)]
    distinct = list(numbering)
    if column.kind == "date":
        day_first = dates.is_day_first(table, position, distinct, column.day_first)
        return replace(column, day_first=day_first), dates.days(distinct, day_first)[rows]
    if column.kind == "boolean":
        return column, np.array([as_boolean(cell) for cell in distinct])[rows]
    tidy = as_category if column.kind == "category" else as_text
    return column, np.array([tidy(cell) for cell in distinct], object)[rows]

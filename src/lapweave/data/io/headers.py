"""Finding a table's header among its first rows, or finding that it has none."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from lapweave._utils.errors import InputError, unknown
from lapweave._utils.text import as_number, normalized
from lapweave.core.labels import BLANK_IN_FILES
from lapweave.data.io.added_columns import added_columns, added_name
from lapweave.data.io.grid import NUMBER, Grid
from lapweave.data.table import Table
from lapweave.numerics.arrays import Array

HEADER_ROWS = 50  # how far down the header may be
SAMPLE_ROWS = 200
FEW_COLUMNS = 6
LAST = "last"


class MissingColumnError(InputError):
    """The table has no column with any of the wanted names."""


def named_row(grid: Grid, wanted: Sequence[str]) -> int | None:
    """The header, if it has one of the `wanted` names. A column's number is not a name."""
    names = {normalized(name) for name in wanted if not _is_position(name, grid)}
    if LAST in map(normalized, wanted) and LAST in map(normalized, grid.cells[0].tolist()):
        names.add(LAST)
    found = []
    for row, cells in enumerate(grid.cells[: 1 if grid.is_named else HEADER_ROWS]):
        texts = cells.tolist()
        if columns := [i for i, text in enumerate(texts) if normalized(text) in names]:
            found.append((row, columns[0]))
            # A title above the table may equal a column's name, but it is alone in its row.
            if sum(map(bool, texts)) > 1:
                found = found[-1:]
                break
    if not found:
        return None
    row, column = found[0]
    # In a table without a header, a value such as "y" may happen to be the wanted name.
    recurs = (grid.cells[row + 1 :, column] == grid.cells[row, column]).any()
    is_doubtful = not grid.is_named and (recurs or row > first_row(grid))
    return None if is_doubtful and is_header(grid.cells[row:]) is False else row


def find_table(path: Path, grid: Grid, wanted: Sequence[str], has_header: bool | None) -> Table:
    """The table in the grid. `has_header` is what the user said, if anything."""
    if _is_numbered_output(grid.cells[0].tolist(), wanted):
        return replace(_table(path, grid, 0, True, wanted), has_header=False)
    if grid.is_named or has_header is not False:
        start = named_row(grid, wanted)
        if start is not None:
            return _table(path, grid, start, True, wanted)
    start = 0 if grid.is_named else first_row(grid)
    is_stated = has_header is not None
    if start and (has_header is not False or not wanted) and _is_short_header(grid, start - 1):
        start, has_header = start - 1, True
    elif grid.is_named or not is_stated:
        has_header = grid.is_named or is_header(grid.cells[start:])
    if wanted and not _is_position(wanted[0], grid):
        if has_header is False:
            raise MissingColumnError(
                f"{path} has no header, so no column is named {wanted[0]!r}; "
                f"give a column by its number, from 1, or as `{LAST}`"
            )
        tops = [
            cell for cell in grid.cells[: start + (1 if has_header else 3)].ravel().tolist() if cell
        ]
        tops = [cell for cell in tops if added_name(cell) != "label next"]  # it looks like "label"
        raise MissingColumnError(f"{path}: {unknown('column', wanted[0], tops)}")
    if has_header is None:
        raise InputError(
            f"{path}: the row that starts with {grid.cells[start, :3].tolist()} could be a header "
            "or data; say which with `header: true` or `false` (--header, --no-header)"
        )
    table = _table(path, grid, start, has_header, wanted)
    if wanted and not any(map(table.has, wanted)):
        if len(wanted) > 1 or not _is_unambiguous(wanted[0], table, grid):
            raise InputError(f"{path} {_how_to_name(table, wanted[0])}")
        column = _column_at(wanted[0], table)
        table = replace(table, aliases={wanted[0]: column})
        table.notes.append(f"Took {wanted[0]!r} for the column {table.names[column]!r}.")
    if not has_header and not is_stated:
        table.notes.append(f"{path.name} has no header, so its columns are numbered from 1.")
    return table


def _is_numbered_output(top: list[str], wanted: Sequence[str]) -> bool:
    """Whether this is the header that `predict` gave to a table that had none."""
    added = added_columns(top)
    own = {name for i, name in enumerate(top) if name and i not in added}
    numbers = {name for name in own if name.isdecimal() or name == LAST}
    # A column of labels may have been added too.
    is_numbered = "0" not in own and (own == numbers or ("1" in own and own - numbers <= {*wanted}))
    return bool(added) and is_numbered and not own.isdisjoint(wanted)


def _column_at(position: str, table: Table) -> int:
    """In an output of `predict`, the last column is the one that was last in its input."""
    columns = range(len(table.names))
    if position.isdecimal():
        return min(int(position), len(columns)) - 1
    return max(set(columns) - set(added_columns(table.names)), default=columns[-1])


def _is_unambiguous(position: str, table: Table, grid: Grid) -> bool:
    """Whether a position can mean only one of a table's named columns."""
    if not table.has_header or not table.names[_column_at(position, table)]:
        return False
    if not position.isdecimal():
        return True
    # People may or may not count a column without a name, and a number may be a mistyped name.
    is_countable = len(table.names) == grid.cells.shape[1] and all(table.names)
    return int(position) > 0 and is_countable and not any(map(str.isdecimal, table.names))


def _how_to_name(table: Table, position: str) -> str:
    if not table.has_header:
        return f"has no column {position}; without a header, the columns are numbered from 1"
    name = table.names[_column_at(position, table)]
    return f"has a header, so give a column by its name, such as {name!r}, and not as {position!r}"


def _is_position(name: str, grid: Grid) -> bool:
    return normalized(name) == LAST or (name.isdecimal() and int(name) <= grid.cells.shape[1])


def first_row(grid: Grid) -> int:
    """The first row that is not a title: text in fewer cells than the table has."""
    width = np.bincount(grid.widths).argmax()
    for row, cells in enumerate(grid.cells[:HEADER_ROWS]):
        filled = cells[cells != ""]
        is_short = grid.widths[row] < width or (len(filled) == 1 and width > 2)
        is_comment = grid.widths[row] != width and filled[0].startswith(("#", "%"))
        if not is_comment and (not is_short or NUMBER.fullmatch(filled[0])):
            return row
    return 0


def without_repeated_headers(grid: Grid) -> Grid:
    """Files that were joined end to end repeat their header, which would pass for a row of data."""
    start = first_row(grid)
    top = grid.cells[start]
    if grid.is_named or len(top) < 2 or any(map(NUMBER.fullmatch, top.tolist())):
        return grid
    alike = start + 1 + np.flatnonzero(grid.cells[start + 1 :, -1] == top[-1])
    if not len(repeats := alike[(grid.cells[alike] == top).all(axis=1)]):
        return grid
    kept = np.delete(np.arange(len(grid.cells)), repeats)
    if not is_header(grid.cells[kept[start:]]):
        return grid
    lines = np.take(grid.lines, kept).tolist() if grid.lines else ()
    notes = [*grid.notes, f"Skipped the rows that repeat the header: {len(repeats):,}."]
    return replace(grid, cells=grid.cells[kept], widths=grid.widths[kept], lines=lines, notes=notes)


def is_header(cells: Array) -> bool | None:
    """Whether the first row names the columns of the other rows, or None if that is unclear."""
    top = cells[0].tolist()
    if counted := _counted_columns(cells):
        # Among a few columns of small whole numbers, 0, 1, 2 may well be a row.
        below = cells[1 : SAMPLE_ROWS + 1, counted[:FEW_COLUMNS]].ravel().tolist()
        is_alike = all(cell.isdecimal() or _is_blank(cell) for cell in below)
        return None if is_alike and top[0] and len(counted) < FEW_COLUMNS else True
    numbers = []  # those that stand above other numbers
    repeated = above_numbers = above_categories = 0  # counts of the row's other cells
    for column, cell in enumerate(top):
        if _is_blank(cell):
            continue
        below = cells[1:, column]
        values = _sample(below)
        is_numeric = _are_numbers(values)
        if NUMBER.fullmatch(cell) and (is_numeric or not values):
            numbers.append(as_number(cell.replace(",", ".")))
        elif (below == cell).any():
            repeated += 1
        elif is_numeric:
            above_numbers += 1
        elif values and len(set(values)) <= len(values) / 2:
            above_categories += 1
    if not (numbers or repeated):
        return True if above_numbers or above_categories else None
    # A word that its column never repeats is a name, or else a rare category.
    may_be_names = above_categories >= max(repeated, 1) and _could_name_columns(numbers)
    return None if above_numbers or may_be_names else False


def _could_name_columns(numbers: list[float]) -> bool:
    """Whether they are like a few years, or a series of wavelengths."""
    steps = np.diff(numbers)
    is_ordered = bool((steps > 0).all() or (steps < 0).all())
    return is_ordered and (len(numbers) > 2 or all(map(float.is_integer, numbers)))


def _sample(column: Array) -> list[str]:
    return [cell for cell in column[column != ""][:SAMPLE_ROWS].tolist() if not _is_blank(cell)]


def _are_numbers(values: list[str]) -> bool:
    return sum(bool(NUMBER.fullmatch(value)) for value in values) > len(values) / 2


def _starts_with_units(cells: Array) -> bool:
    """Whether the first row has words above several columns of numbers, and no value of any."""
    top = cells[0].tolist()
    if len(cells) < 3 or any(map(NUMBER.fullmatch, top)):
        return False
    worded = [column for column, cell in enumerate(top) if not _is_blank(cell)]
    if any((cells[1:, column] == top[column]).any() for column in worded):
        return False
    return sum(_are_numbers(_sample(cells[1:, column])) for column in worded) > 1


def _is_blank(cell: str) -> bool:
    return cell.casefold() in BLANK_IN_FILES


def _counted_columns(cells: Array) -> list[int]:
    """The columns that the first row names 0, 1, 2, …, as pandas does, or 1, 2, 3, …"""
    top = cells[0].tolist()
    counted = [column for column, cell in enumerate(top) if NUMBER.fullmatch(cell)]
    counts = ([str(first + i) for i in range(len(counted))] for first in (0, 1))
    if len(counted) < 2 or [top[column] for column in counted] not in counts:
        return []
    # Other columns may have been added, but their names do not recur as values.
    others = sorted(set(range(not top[0], len(top))) - set(counted))
    recurs = any(top[column] and (cells[1:, column] == top[column]).any() for column in others)
    has_gaps = any(not top[column] for column in others)
    return [] if recurs or (others and len(counted) < 3 + has_gaps) else counted


def _table(path: Path, grid: Grid, start: int, has_header: bool, wanted: Sequence[str]) -> Table:
    notes = list(grid.notes)
    if start:
        above = "row" if start == 1 else f"{start} rows"
        notes.append(f"Skipped the {above} above the table in {path.name}.")
    cells = grid.cells[start + has_header :]
    if not len(cells):
        raise InputError(f"{path} has a header but no rows")
    width = grid.widths[start]
    if not has_header:
        names = [str(column + 1) for column in range(cells.shape[1])]
    elif _has_row_names(cells, grid.widths[start:]):
        names, width = ["", *grid.cells[start, :-1].tolist()], width + 1
        notes.append(f"The header of {path.name} is one cell short, so column 1 names the rows.")
    else:
        names = grid.cells[start].tolist()
    is_used = (cells != "").any(axis=0)
    is_used |= np.array(names) != "" if has_header else np.isin(names, wanted)
    _require_one_width(path, grid, start + has_header, is_used[:width].nonzero()[0], width)
    names = [name for name, used in zip(names, is_used, strict=True) if used]
    if not has_header and LAST in map(normalized, wanted):
        if not is_used[-1]:
            notes.append(f"The last column that is not empty is column {names[-1]}.")
        names[-1] = LAST
    if has_header and not grid.is_named and _starts_with_units(cells):
        notes.append(f"Skipped the row of units under the header of {path.name}.")
        cells = cells[1:]
    cells = cells if is_used.all() else cells[:, is_used]
    table = Table(path, names, cells, grid.delimiter, has_header=has_header, notes=notes)
    table.categories = grid.categories
    return table


def _is_short_header(grid: Grid, row: int) -> bool:
    names = grid.cells[row, : grid.widths[row]].tolist()
    is_title = len(names) < 2 or not all(name[:1].isalpha() for name in names)
    return not is_title and _has_row_names(grid.cells[row + 1 :], grid.widths[row:])


def _has_row_names(cells: Array, widths: Array) -> bool:
    """Whether the header lacks a cell for the first column, as R's `write.table` leaves it."""
    if (widths[1:] != widths[0] + 1).any() or (cells[:, -1] == "").all():
        return False
    names = cells[:, 0].tolist()
    are_measurements = all(map(NUMBER.fullmatch, names)) and not all(map(str.isdecimal, names))
    return len(set(names)) == len(names) and not are_measurements


def _require_one_width(path: Path, grid: Grid, start: int, used: Array, width: int) -> None:
    """Refuse a row whose cells may be in the wrong columns. Blanks at its end do no harm."""
    is_long = (grid.cells[start:, width:] != "").any(axis=1)
    is_short = grid.widths[start:] <= used.max(initial=0)
    if (is_wrong := is_long | is_short).any():
        row = start + is_wrong.argmax()
        place = f"line {grid.lines[row]}" if grid.lines else f"row {row - start + 1}"
        raise InputError(
            f"{path}: the rows do not all have the same number of cells; "
            f"{place} has {grid.widths[row]}, and the first row has {width}"
        )

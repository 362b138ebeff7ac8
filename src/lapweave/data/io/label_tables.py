"""A file that holds only labels, for an array's rows or a graph's nodes."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from lapweave._utils.errors import InputError
from lapweave.core.labels import as_whole_number
from lapweave.data.io.added_columns import added_columns, latest_columns
from lapweave.data.io.filled_in import tidy_output
from lapweave.data.io.grid import Grid
from lapweave.data.io.headers import find_table, first_row, is_header, named_row
from lapweave.data.io.table_files import read_grid
from lapweave.data.spec import DatasetSpec
from lapweave.data.table import Table

USUAL_NAMES = ("label", "y")


def open_labels(path: Path, spec: DatasetSpec, ids: Collection[str]) -> tuple[Table, int]:
    """The table and its column of labels. A table of just `ids` and labels needs no header."""
    return _find_labels(path, read_grid(path, _wanted(spec), spec.sheet), spec, ids)


def listed_names(path: Path, spec: DatasetSpec) -> set[str]:
    """The cells that may name nodes: unlike a class, a name stands once."""
    cells = read_grid(path, _wanted(spec), spec.sheet).cells[1:, :2]
    return {cell for cell, count in Counter(cells.ravel().tolist()).items() if count == 1}


def _wanted(spec: DatasetSpec) -> Sequence[str]:
    return USUAL_NAMES if spec.label is None else [spec.label]


def _find_labels(
    path: Path, grid: Grid, spec: DatasetSpec, ids: Collection[str]
) -> tuple[Table, int]:
    wanted, has_header = _wanted(spec), spec.header
    cells = grid.cells[first_row(grid) :]
    if spec.label is None and cells.shape[1] <= 2 and named_row(grid, wanted) is None:
        if has_header is None:
            has_header = cells[0, 0] not in ids and is_header(cells) is not False
        table = find_table(path, grid, [], has_header)
        top = f"under the header {table.names[-1]!r}" if table.has_header else "with no header"
        table.notes.append(f"The labels are the last column of {path.name}, {top}.")
        return table, len(table.names) - 1
    table = find_table(path, grid, wanted, has_header)
    label = table.index(next(filter(table.has, wanted)))
    tidy_output(table, label)
    return table, label


def name_column(table: Table, label: int, spec: DatasetSpec, ids: Collection[str]) -> list[str]:
    """The first column that has one of the `ids`. An unnamed one may be an index, so is last."""

    def names_in(column: int) -> list[str]:
        return [name if name in ids else as_whole_number(name) for name in table.strings(column)]

    if spec.id is not None and (spec.table is None or table.has(spec.id)):
        return names_in(table.index(spec.id))
    others = sorted(set(range(len(table.names))) - {label, *added_columns(table.names)})
    for column in sorted(others, key=lambda i: not table.names[i]):
        names = names_in(column)
        if any(name in ids for name in names):
            return names
    return []


def labels_of_rows(
    path: Path, spec: DatasetSpec, rows: int, ids: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Each row's label as text, matched by id or else by order, and notes on how it was read."""
    grid = read_grid(path, _wanted(spec), spec.sheet)
    if grid.cells.shape[1] == 1 and grid.lines:
        return _one_per_line(path, grid, spec, rows), []
    known = set(ids or map(str, range(rows)))
    table, label = _find_labels(path, grid, spec, known)
    cells, names = table.cells[:, label].tolist(), name_column(table, label, spec, known)
    # Rows without names have only their order, so numbers from 1 must not shift the labels.
    if len(cells) == rows and (not names or (not ids and set(names) != known)):
        if ids and len(table.names) > 1:
            raise InputError(f"{path} needs a column of the rows' names, such as {ids[0]!r}")
        return cells, [*table.notes, f"The labels in {path.name} were matched to rows by order."]
    has_row_numbers = spec.id is not None or "label next" in latest_columns(table.names)
    if not names or (not ids and len(cells) != rows and not has_row_numbers):
        raise InputError(
            f"{path} has {len(cells)} labels for {rows} rows; give one for each row, or name as "
            "`id` a column of the rows' names or their numbers from 0"
        )
    if strays := set(names) - known:
        raise InputError(f"{path} labels {min(strays)!r}, but no row has that id")
    labels = by_name(path, names, cells)
    return [labels.get(name) or "" for name in ids or map(str, range(rows))], table.notes


def by_name(path: Path, names: list[str], given: Sequence[str | None]) -> dict[str, str | None]:
    labels: dict[str, str | None] = {}
    for name, label in zip(names, given, strict=True):
        if label and labels.setdefault(name, label) != label:
            raise InputError(f"{path} gives {name!r} two different labels")
    return labels


def _one_per_line(path: Path, grid: Grid, spec: DatasetSpec, rows: int) -> list[str]:
    """Here an empty line is a row without a label, so the number of lines tells of a header."""
    cells = [""] * grid.line_count
    for line, cell in zip(grid.lines, grid.cells[:, 0].tolist(), strict=True):
        cells[line - 1] = cell
    has_header = spec.header
    if has_header is None:
        is_named = named_row(grid, _wanted(spec)) == 0
        # With a line too many, the first is a header or the last is a stray empty one.
        is_extra = len(cells) == rows + 1 and is_header(grid.cells) is not False
        has_header = is_named or (is_extra and bool(cells[0]) and cells.count(cells[0]) == 1)
    if len(cells := cells[has_header:]) != rows:
        raise InputError(
            f"{path} has {len(cells)} lines of labels for {rows} rows; it needs a line for each "
            "row. If it has a header, say so with `header`"
        )
    return cells

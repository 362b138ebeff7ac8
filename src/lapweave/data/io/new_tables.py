"""Finding, in a table of new rows, the columns that a model was fitted on."""

from collections.abc import Sequence
from pathlib import Path

from lapweave._utils.errors import InputError
from lapweave.data.columns.reading import id_columns
from lapweave.data.io.added_columns import added_columns
from lapweave.data.io.headers import find_table
from lapweave.data.io.table_files import read_grid, read_table
from lapweave.data.spec import DatasetSpec
from lapweave.data.table import Table


def named_columns(
    path: Path, spec: DatasetSpec, names: list[str], last: str
) -> tuple[Table, list[int]]:
    """The table, and the positions of the `names`. It must also have the column `last`, if any."""
    wanted = [*names, last] if last else names
    table = read_table(path, wanted, spec.sheet, spec.decimal, spec.header)
    return table, positions_of(table, names, last)


def positions_of(table: Table, names: list[str], last: str) -> list[int]:
    if last and not table.has(last):
        raise InputError(
            f"{table.path} has no column {last}. Without a header, its columns must be where the "
            "labeled table's were, so keep the column of labels, even if it is blank"
        )
    return [table.index(name) for name in names]


def unnamed_columns(
    path: Path, spec: DatasetSpec, width: int, used: Sequence[int]
) -> tuple[Table, list[int]]:
    """The same for a model that knows no names: it `used` some of `width` columns, in order."""
    grid = read_grid(path, [], spec.sheet)
    is_output = bool(added_columns(grid.cells[0].tolist()))
    table = find_table(path, grid, [], is_output or spec.header)
    table.decimal = spec.decimal
    skipped = {*added_columns(table.names), *map(table.index, spec.ignore)}
    columns = [i for i in range(len(table.names)) if i not in skipped]
    if len(columns) == width:
        return table, [columns[i] for i in used]
    if len(columns) > len(used):
        columns = sorted(set(columns) - set(id_columns(table, columns)))
    if len(columns) != len(used):
        raise InputError(
            f"{path} has {len(columns):,} columns of features, and the model takes {len(used):,}, "
            "by their order, since it was fitted without names. Leave out others with --ignore"
        )
    return table, columns

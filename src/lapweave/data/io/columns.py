"""A user's table as rows of features, with labels and ids."""

from collections.abc import Sequence
from dataclasses import replace
from math import isclose
from pathlib import Path

import numpy as np

from lapweave._utils.errors import InputError
from lapweave.core.labels import parse_labels
from lapweave.data.columns.column import Parsed
from lapweave.data.columns.reading import Reading, id_columns, read_columns
from lapweave.data.dataset import Items
from lapweave.data.io.added_columns import added_columns_of, latest_columns, on_added_columns
from lapweave.data.io.arrays import holds_arrays, read_labels
from lapweave.data.io.filled_in import tidy_output
from lapweave.data.io.headers import MissingColumnError, find_table, first_row, is_header, named_row
from lapweave.data.io.label_tables import USUAL_NAMES, by_name, labels_of_rows, open_labels
from lapweave.data.io.no_labels import NoLabelsError, names_its_texts, require_new_name
from lapweave.data.io.table_files import read_grid, read_table
from lapweave.data.spec import DatasetSpec
from lapweave.data.table import Table


def open_labeled(path: Path, spec: DatasetSpec) -> tuple[Table, str]:
    """The table, and the name of its column of labels."""
    wanted = USUAL_NAMES if spec.label is None else [spec.label]
    table = read_table(path, wanted, spec.sheet, spec.decimal, spec.header)
    label = next(filter(table.has, wanted))
    tidy_output(table, table.index(label))
    return table, label


def labels_by_name(
    table: Table, names: list[str], label: str, spec: DatasetSpec
) -> dict[str, str | None]:
    """The labels that a table gives to files. `names` has a name for each of its rows."""
    return by_name(table.path, names, parse_labels(table.text(label), spec.minus_one))


def table_items(path: Path, spec: DatasetSpec) -> Items:
    if spec.labels is not None:
        return _labeled_elsewhere(path, Path(spec.labels), spec)
    try:
        table, label = open_labeled(path, spec)
    except MissingColumnError as error:
        if not spec.may_lack_labels:
            raise NoLabelsError(error) from None
        label = spec.label or USUAL_NAMES[0]
        table = _with_new_labels(path, spec, label, error)
    return items_of(table, parse_labels(table.text(label), spec.minus_one), spec, label)


def _with_new_labels(path: Path, spec: DatasetSpec, label: str, missing: InputError) -> Table:
    """The table with a blank column added."""
    named = [name for name in (spec.id, *spec.ignore, *spec.feature_names, *spec.columns) if name]
    grid = read_grid(path, named, spec.sheet)
    has_header = spec.header
    if has_header is None and is_header(cells := grid.cells[first_row(grid) :]) is None:
        has_header = names_its_texts(cells) or None
    table = replace(find_table(path, grid, named, has_header), decimal=spec.decimal)
    if "label next" in latest_columns(table.names):  # an output has its column of labels already
        raise missing
    require_new_name(label, table.names, path)
    cells = np.hstack([table.cells, np.zeros_like(table.cells[:, :1])])
    notes = [*table.notes, f"Added a column {label!r} for the labels, since {path.name} has none."]
    return replace(table, names=[*table.names, label], cells=cells, notes=notes)


def _labeled_elsewhere(path: Path, source: Path, spec: DatasetSpec) -> Items:
    """A table's rows with the labels in another file, which are matched by id or else by order."""
    named = [] if holds_arrays(source) else _names_in_header(source, spec)
    grid = read_grid(path, [spec.id] if spec.id else named, spec.sheet)
    # A name that heads a column in both files shows the header, and the column to join on.
    shared = [name for name in named if named_row(grid, [name]) is not None]
    table = find_table(path, grid, [spec.id] if spec.id else shared, spec.header)
    table.decimal, rows = spec.decimal, len(table.cells)
    # The table's own column of labels, if it has one, would give the classes away.
    own = [spec.label or "label", *_label_name(source, spec, named)]
    label = next(filter(table.has, own), None) if table.has_header else None
    if label is not None:
        tidy_output(table, table.index(label))
    keys = [name for name in filter(table.has, shared) if name not in own]
    if spec.id is None and len(keys) == 1 and len(set(table.text(keys[0]))) == rows:
        spec = spec.model_copy(update={"id": keys[0]})
    items = items_of(table, [None] * rows, spec, label)
    notes: list[str] = []
    if holds_arrays(source):
        cells = read_labels(source, spec, rows)
    else:
        is_named = bool(items.id_columns) and items.ids == table.text(items.id_columns[0])
        cells, notes = labels_of_rows(source, spec, rows, items.ids if is_named else ())
    if len(cells) != rows:
        raise InputError(f"{source} has {len(cells)} labels for {rows} rows")
    if label is not None:
        notes.append(f"Left out {label!r} in {path.name}, since {source.name} has the labels.")
    labels = parse_labels(cells, spec.minus_one)
    return replace(items, labels=labels, notes=[*items.notes, *notes])


def _label_name(source: Path, spec: DatasetSpec, named: list[str]) -> list[str]:
    """The heading of a file's labels, if it has one. A `y` is more likely a table's coordinate."""
    if not named:
        return []
    labels, column = open_labels(source, spec, ())
    return [name] if (name := labels.names[column]) in named and name != "y" else []


def _names_in_header(source: Path, spec: DatasetSpec) -> list[str]:
    """The columns of a file of labels, if it surely has a header."""
    wanted = [spec.label] if spec.label else USUAL_NAMES
    grid = read_grid(source, wanted, spec.sheet)
    row = named_row(grid, wanted)
    if row is None and not is_header(grid.cells[(row := first_row(grid)) :]):
        return []
    return list(filter(None, grid.cells[row].tolist()))


def items_of(
    table: Table, labels: Sequence[str | None], spec: DatasetSpec, label: str | None = None
) -> Items:
    """The rows of a table that has been read. `label` is its column of labels, if it has one."""
    views = dict(sorted(spec.views.items())) if isinstance(spec.views, dict) else {}
    named = [name for names in views.values() for name in names] or spec.feature_names
    chosen = [table.index(name) for name in named]
    stated = {table.index(name): kind for name, kind in spec.columns.items()}
    if label is not None and table.index(label) in (*chosen, *stated):
        raise InputError(f"the label column {label!r} cannot also be a feature")
    ids = [] if spec.id is None else [table.index(spec.id)]
    columns, added = (chosen, []) if chosen else _remaining_columns(table, label, spec)
    reading = read_columns(table, columns, stated, keep_all=bool(chosen))
    _require_names(table, reading.positions)
    _refuse_a_total(table, reading.parsed)
    # The first id will name the rows, so prefer one without repeats to, say, a patient's id.
    found = reading.ids + [i for i in _unread_ids(table, columns, label) if i not in ids]
    ids += sorted(found, key=lambda i: (-len(set(table.strings(i))), i))
    names = table.strings(ids[0]) if ids else []
    return Items(
        "rows",
        _with_views(table, reading, views),
        labels,
        names if spec.id is not None or len(set(names)) == len(names) else (),
        () if spec.group is None else table.text(spec.group),
        table=table,
        feature_positions=reading.positions,
        label_position=None if label is None else table.index(label),
        id_columns=[table.names[i] for i in ids],
        notes=[*table.notes, reading.summary, *reading.cautions, *on_added_columns(added)],
    )


def _remaining_columns(
    table: Table, label: str | None, spec: DatasetSpec
) -> tuple[list[int], list[str]]:
    """The default features, which have no other role, and the names of an earlier run's columns."""
    others = [name for name in (label, *spec.ignore, spec.group, spec.id) if name is not None]
    taken = set(map(table.index, others))
    added = [i for i in added_columns_of(table) if i not in taken]
    return sorted(set(range(len(table.names))) - {*taken, *added}), [table.names[i] for i in added]


def _unread_ids(table: Table, read: list[int], label: str | None) -> list[int]:
    """The ids among the other columns, which can still name the rows."""
    skipped = {*read, *added_columns_of(table), *([] if label is None else [table.index(label)])}
    return id_columns(table, [i for i in range(len(table.names)) if i not in skipped])


def _require_names(table: Table, features: list[int]) -> None:
    for column in features:
        if not table.names[column]:
            row = int(np.argmax(table.cells[:, column] != ""))
            raise InputError(f"{table.place(row, column)}: the cell's column has no name")


def _refuse_a_total(table: Table, parsed: Parsed) -> None:
    """In one column or a few rows, a last row that sums the others may be chance."""
    pairs = zip(parsed.columns, parsed.values, strict=True)
    sums = [v for column, v in pairs if column.kind == "number" and not np.isnan(v[-1])]
    is_convincing = len(parsed) > 4 and sum(values[-1] != 0 for values in sums) > 1
    if is_convincing and all(isclose(v[-1], np.nansum(v[:-1]), rel_tol=1e-4) for v in sums):
        raise InputError(f"{table.path}: the last row is the total of the others; delete it")


def _with_views(table: Table, reading: Reading, views: dict[str, list[str]]) -> Parsed:
    if not views:
        return reading.parsed
    used = set(reading.positions)
    owners = [view for view, names in views.items() for name in names if table.index(name) in used]
    pairs = zip(reading.parsed.columns, owners, strict=True)
    return replace(reading.parsed, columns=tuple(replace(c, view=view) for c, view in pairs))

"""Refusing an earlier output that was fed back in a way that would lose labels or mislead."""

import numpy as np

from lapweave._utils.errors import InputError
from lapweave.data.columns.ids import counts_rows
from lapweave.data.dataset import Items
from lapweave.data.io.added_columns import added_columns_of
from lapweave.labeling.earlier_columns import as_numbers
from lapweave.labeling.earlier_output import LABEL, EarlierOutput
from lapweave.labeling.misplaced import refuse_misplaced

NAMES_AND_LABELS = ["file", LABEL], ["id", LABEL]  # how an output starts if the data is no table


def check_answers(earlier: EarlierOutput) -> None:
    refuse_misplaced(earlier)
    # Predictions come from labeled rows, and those are never asked about.
    if earlier.was_asked.all() and any(earlier.cells("predicted")):
        raise InputError(
            f"{earlier.table.path} has only the rows that were asked about, and would leave out "
            "your earlier labels; copy its answers into the whole output"
        )


def refuse_labels_as_data(own: EarlierOutput) -> None:
    """The output for a folder, an array or a graph has only names, which would be read as text."""
    table, added = own.table, added_columns_of(own.table)
    if not own.is_genuine or own.spec.columns or table.names[:2] not in NAMES_AND_LABELS:
        return
    others = (table.column(i) for i in range(2, len(table.names)) if i not in added)
    has_no_note = (own.labels == "") & ~own.was_asked & ~own.is_skipped
    if not any((cells[has_no_note] != "").any() or (cells != "").all() for cells in others):
        raise InputError(
            f"{table.path} has labels, but no features. Give the data that it was made from, "
            f"with --labels {table.path}"
        )


def refuse_working_columns(items: Items, own: EarlierOutput) -> None:
    """People add columns that merge labels with predictions, or that record the order of the rows.

    Either can give labels away. They cannot just be left out, since in the next output they stand
    among the user's other columns, and nothing would tell them from features.
    """
    table, spec, predicted = own.table, own.spec, own.cells("predicted")
    chosen = {table.index(name) for name in (*spec.columns, *spec.feature_names)}
    is_predicted = (predicted != "") & (own.labels == "")
    for column in sorted(set(items.feature_positions) - chosen):
        if column < min(own.added.values()):
            continue
        cells, name = table.column(column).astype(object), table.names[column]
        is_copy = is_predicted.any() and (cells == predicted)[is_predicted].all()
        if is_copy or counts_rows(as_numbers(cells.tolist())):
            fault = "repeats the predictions" if is_copy else "numbers the rows"
            raise InputError(
                f"{table.path}: the column {name!r} {fault}, and would be a feature. "
                f"Delete it, or add --ignore {name!r} from now on"
            )


def require_same_rows(items: Items, labels: EarlierOutput) -> None:
    """Labels are matched to rows without ids by their order, which sorting an output changes."""
    assert items.table
    table, names = items.table, [items.table.names[i] for i in items.feature_positions]
    shared = list(filter(labels.table.has, names))
    if items.is_numbered and any(table.text(n) != labels.table.text(n) for n in shared):
        raise InputError(
            f"the rows of {labels.table.path} differ from those of {table.path}, and have no ids "
            f"to be matched by. Give {labels.table.path} as the data, and leave out --labels"
        )


def refuse_unread_answers(items: Items, own: EarlierOutput, source: str) -> None:
    """Without ids, an earlier label that is missing may also mean that the rows were sorted."""
    is_unread = (own.labels != "") & (own.labels != np.array(items.labels, object))
    is_unread &= own.was_asked | items.is_numbered
    # A column that is full holds the truth for a test, or labels that are out of date.
    if is_unread.any() and not all(own.labels):
        raise InputError(
            f"{own.table.place(int(is_unread.argmax()), own.label)} has a label that {source} "
            "lacks for that row. Leave out --labels to read the labels from this column, or give "
            "the original table as the data"
        )

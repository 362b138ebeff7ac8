"""Which columns of an input are an earlier run's, and may be replaced.

Their names are enough to keep them out of the features. To be overwritten, they must also hold what
`predict` writes, since they might be the results of another program.
"""

import re
from collections.abc import Sequence

import numpy as np

from lapweave._utils.spreadsheets import unarmored
from lapweave._utils.text import as_number, normalized
from lapweave.data.dataset import Items
from lapweave.data.io.added_columns import added_columns_of, added_name
from lapweave.data.table import Table
from lapweave.numerics.arrays import Array

UNMISTAKABLE = {"unreached", "label next", "novel"}
LEAST_AGREEMENT = 0.9


def unused_columns(items: Items, roles: list[str]) -> list[int]:
    """The columns that are named like added ones, and are neither features nor among `roles`."""
    if not (table := items.table):
        return []
    used = {*items.feature_positions, *(table.index(name) for name in roles if table.has(name))}
    return [i for i in added_columns_of(table) if i not in used]


def replaceable(items: Items, columns: list[int], classes: Sequence[str]) -> list[int]:
    """Those of the `columns` that an earlier run wrote."""
    if not (table := items.table):
        return []
    last = {added_name(table.names[i]): i for i in columns}
    cells = {kind: table.strings(i) for kind, i in last.items()}
    if UNMISTAKABLE.isdisjoint(last) and not _echo_the_labels(items, cells):
        return []
    # The earlier run's classes may have been renamed or merged since.
    probabilities = _of_classes(table, columns, {*classes, *cells.get("predicted", ())})

    def is_ours(i: int) -> bool:
        kind = added_name(table.names[i])
        if not (i in probabilities if kind == "probability" else i == last[kind]):
            return False
        if "label next" in last:  # so the table is an output of `predict`
            if kind == "predicted" and last.get("confidence") == i + 1:
                return True
            if kind == "confidence" and any(cells[kind]) and 1 not in as_numbers(cells[kind]):
                return False  # a given label would have a 1
        return _could_be(kind, table.strings(i), items)

    return list(filter(is_ours, columns))


def _of_classes(table: Table, columns: list[int], classes: set[str]) -> list[int]:
    """The probabilities among the `columns`, if they sum to 1, or else those of these classes."""
    found = [i for i in columns if added_name(table.names[i]) == "probability"]
    total = sum(as_numbers(table.strings(i)) for i in found)
    if len(found) > 1 and np.allclose(total, 1, atol=0.02):
        return found
    names = {_without_suffix(f"probability_{name}") for name in classes}
    return [i for i in found if _without_suffix(table.names[i]) in names]


def _without_suffix(name: str) -> str:
    """The name as it was before it had to be made unique."""
    return re.sub(r"( new)+$", "", normalized(name))


def _echo_the_labels(items: Items, cells: dict[str | None, list[str]]) -> bool:
    """Whether labels recur in these columns as given ones do: as predictions of confidence 1."""
    labels = np.array(items.labels, object)
    were_given = labels.astype(bool)
    if "confidence" in cells:
        were_given &= as_numbers(cells["confidence"]) == 1
    predicted = (
        np.array(list(map(unarmored, cells["predicted"]))) if "predicted" in cells else labels
    )
    return were_given.sum() > 1 and np.mean((predicted == labels)[were_given]) >= LEAST_AGREEMENT


def _could_be(kind: str | None, cells: list[str], items: Items) -> bool:
    """Whether the cells fit the name, even after a spreadsheet has saved them in its language."""
    filled = list(filter(None, cells))
    if kind in ("unreached", "novel"):
        return len(set(filled)) <= 2
    if kind == "label next":
        return bool(np.isfinite(as_numbers(filled)).all())
    if kind == "suspect":
        return 2 * len(filled) <= len(cells)
    if kind == "predicted":
        return len(set(filled)) <= 2 * len(set(items.labels)) or not any(items.labels)
    return bool((abs(as_numbers(filled) - 0.5) <= 0.5).all())


def as_numbers(cells: list[str]) -> Array:
    """With either decimal mark, and as a spreadsheet may show them in percent."""
    values = [as_number(cell.replace(",", ".").rstrip("%")) for cell in cells]
    return np.array(values) / [100 if cell.endswith("%") else 1 for cell in cells]

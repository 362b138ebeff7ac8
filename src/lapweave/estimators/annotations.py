"""Finding the columns that were filled in along with the labels, such as a reason or initials.

They say nothing about the unlabeled rows. As features, they would set the labeled rows apart, and
could give held-out labels away.
"""

from collections.abc import Collection, Sequence

import numpy as np

from lapweave.data.columns.column import Parsed
from lapweave.data.columns.notes import listed
from lapweave.data.table import Table
from lapweave.numerics.arrays import Array

LEAST_EXPECTED = 5  # with fewer cells expected in the unlabeled rows, chance may leave all blank
STRAY_SHARE = 0.25  # of a column's cells; people also write beside some rows that they do not label
LEAST_RATIO = 10  # between the filled shares of the labeled and the unlabeled rows


def annotation_columns(
    parsed: Parsed, positions: Sequence[int], is_labeled: Array, stated: Collection[int]
) -> list[int]:
    """Those of the `positions` of the parsed columns, apart from any whose kind is `stated`."""
    found = [
        position
        for position, column, values in zip(positions, parsed.columns, parsed.values, strict=True)
        if position not in stated
        and _follows_the_labels(_is_filled(column.kind, values), is_labeled)
    ]
    return found if len(found) < len(positions) else []


def on_annotations(table: Table, found: Sequence[int]) -> str:
    names = listed([repr(table.names[i]) for i in found])
    return (
        f"Left out as notes, since hardly any unlabeled row has them: {names}. "
        f"To change that, {table.how_to_state(found[0], 'category', 'number')}."
    )


def _is_filled(kind: str, values: Array) -> Array:
    if kind == "boolean":  # a spreadsheet saves an empty check box as false
        return values == 1
    if values.dtype != float:
        return values != ""
    return ~np.isnan(values if values.ndim == 1 else values[:, 0])


def _follows_the_labels(is_filled: Array, is_labeled: Array) -> bool:
    if not is_labeled.any():
        return False
    strays = np.count_nonzero(is_filled[~is_labeled])
    expected = is_filled[is_labeled].mean() * np.count_nonzero(~is_labeled)
    is_lacking = expected >= max(LEAST_EXPECTED, LEAST_RATIO * strays)
    return bool(is_lacking and strays <= STRAY_SHARE * np.count_nonzero(is_filled))

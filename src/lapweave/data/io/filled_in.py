"""An output of `lapweave predict` as it comes back, with labels that a person has typed in."""

from collections import Counter, defaultdict

import numpy as np

from lapweave._utils.spreadsheets import unarmored
from lapweave.core.labels import spelling_key
from lapweave.data.io.added_columns import latest_columns
from lapweave.data.table import Table


def tidy_output(table: Table, label: int) -> None:
    """If the table is such an output, undo what writing it and typing in it did to its cells."""
    added = latest_columns(table.names)
    if "label next" not in added:
        return
    if table.delimiter:
        is_quoted = np.strings.startswith(table.cells, "'")
        table.cells[is_quoted] = list(map(unarmored, table.cells[is_quoted].tolist()))
    else:  # a workbook or a Parquet file got numbers, whatever the first round's decimal mark was
        table.decimal = None
    known = set(table.strings(added["predicted"])) if "predicted" in added else set()
    for typed, name in _respellings(table.strings(label), known).items():
        table.cells[table.cells[:, label] == typed, label] = name
        table.notes.append(f"Read the label {typed!r} as {name!r}.")


def _respellings(labels: list[str], known: set[str]) -> dict[str, str]:
    """Each variant of a class, with its `known` spelling or else its commonest one.

    In a user's own table, `Cat` beside `cat` is refused, since they may be two classes. An output
    has passed that check, so there the variant is a slip, or a spreadsheet's correction.
    """
    counts, spellings = Counter(labels), defaultdict(list)
    for name in sorted(counts, key=lambda name: (name not in known, -counts[name], name)):
        spellings[spelling_key(name)].append(name)
    return {variant: name for name, *variants in spellings.values() for variant in variants}

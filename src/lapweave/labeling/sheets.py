"""The user's rows as they go back out: every cell as it came, and the added columns after them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from lapweave._utils.spreadsheets import require_workbook_fits, write_csv, write_workbook
from lapweave._utils.text import normalized
from lapweave.data.dataset import Items
from lapweave.data.io.added_columns import RENAMED
from lapweave.labeling.answers import Columns
from lapweave.labeling.earlier_columns import replaceable, unused_columns
from lapweave.numerics.arrays import Array

# As a number, a code would lose its leading zeros, and a long one its last digits.
CODE = re.compile(r"0\d+|-?\d{16,}")


@dataclass(frozen=True, eq=False)
class Sheet:
    """An output that waits for its added columns."""

    path: Path
    names: list[str]
    columns: list[Array]
    dialect: dict[str, str]  # of a text file
    notes: list[str]

    @classmethod
    def of(
        cls, items: Items, path: Path, adding: int, classes: Sequence[str], roles: Sequence[str]
    ) -> Self:
        """Refuse rows that the format cannot hold with `adding` more columns.

        `roles` names the columns that the user has given a purpose, such as the labels'.
        """
        if table := items.table:
            replaced = replaceable(items, unused_columns(items, list(roles)), classes)
            kept = sorted(set(range(len(table.names))) - set(replaced))
            numbers = items.numeric_columns() if path.suffix.lower() in TYPED else {}
            columns = [_typed(table.column(i), numbers.get(i), path) for i in kept]
            notes = [f"Replaced {len(replaced)} of an earlier run's columns."] if replaced else []
            names = [table.names[i] for i in kept]
            sheet = cls(path, names, columns, _dialect(items, path), notes)
        else:
            names = ["id" if items.kind == "rows" else "file", "label"]
            labels = [name or "" for name in items.labels]
            sheet = cls(
                path,
                names,
                [np.array(items.ids, object), np.array(labels, object)],
                _dialect(items, path),
                [],
            )
        if path.suffix.lower() == ".xlsx":
            require_workbook_fits(path, sheet.columns, adding)
        return sheet

    def write(self, added: Columns, path: Path) -> None:
        """Write to `path`, which stands in for the output. A name that is taken gets a suffix."""
        names, taken = list(self.names), set(map(normalized, self.names))
        for name in added:
            while normalized(name) in taken:
                name += RENAMED
            names.append(name)
            taken.add(normalized(name))
        frame = pd.DataFrame(dict(enumerate([*self.columns, *added.values()])))
        frame.columns = names
        suffix = self.path.suffix.lower()
        if suffix in TYPED:
            TYPED[suffix](frame, path)
        else:
            write_csv(frame, path, **self.dialect)


def _dialect(items: Items, path: Path) -> dict[str, str]:
    """The added numbers get the decimal mark of the table's own, so that the file has only one."""
    marks = {column.decimal for column in items.content.columns} if items.table else set()
    if path.suffix.lower() == ".tsv":
        return {"sep": "\t", "decimal": "," if "," in marks else "."}
    if items.table and items.table.delimiter == ";":
        return {"sep": ";", "decimal": "." if "." in marks else ","}
    return {}


def _typed(cells: Array, numbers: Array | None, path: Path) -> Array:
    """The cells, as numbers where that loses nothing. A mark such as NA stays as it is."""
    texts = cells.astype(object)
    if numbers is None or any(map(CODE.fullmatch, texts)):
        return texts
    is_marked = np.isnan(numbers) & (texts != "")
    if not is_marked.any():
        return numbers
    can_mix_types = path.suffix.lower() == ".xlsx"
    return np.where(is_marked, texts, numbers) if can_mix_types else texts


def _write_parquet(frame: pd.DataFrame, path: Path) -> None:
    import duckdb

    with duckdb.connect() as database:
        database.from_df(frame).write_parquet(str(path))


TYPED: dict[str, Any] = {".xlsx": write_workbook, ".parquet": _write_parquet}

"""The user's rows as they go back out: every cell as it came, and the added columns after them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from lapweave._utils.spreadsheets import require_workbook_fits, write_csv, write_workbook
from lapweave._utils.text import legible, normalized
from lapweave.data.dataset import Items
from lapweave.data.io.added_columns import RENAMED, added_name, on_added_columns
from lapweave.labeling.answers import Columns
from lapweave.labeling.earlier_columns import replaceable, unused_columns
from lapweave.labeling.labeled_rows import Rows, plain_rows
from lapweave.labeling.workbook_marks import mark_questions
from lapweave.numerics.arrays import Array

# As a number, a code would lose its leading zeros, and a long one its last digits.
CODE = re.compile(r"0\d+|-?\d{16,}")
TYPED = (".xlsx", ".parquet")


@dataclass(frozen=True, eq=False)
class Sheet:
    """An output that waits for its added columns."""

    path: Path
    names: list[str]
    columns: list[Array]
    dialect: dict[str, str]  # of a text file
    replaced: list[str]  # the names of an earlier run's columns
    label: int | None  # the position of the column that takes the user's answers
    title: str | None  # of a workbook's sheet

    @classmethod
    def of(
        cls,
        items: Items,
        path: Path,
        adding: int,
        classes: Sequence[str],
        roles: Sequence[str],
        rows: Rows | None = None,
    ) -> Self:
        """Refuse rows that the format cannot hold with `adding` more columns.

        `roles` names the columns that the user has given a purpose, such as the labels'.
        """
        rows = rows or plain_rows(items)
        replaced = replaceable(items, unused_columns(items, list(roles)), classes)
        kept = sorted(set(range(len(rows.names))) - set(replaced))
        numbers = items.numeric_columns() if items.table and path.suffix.lower() in TYPED else {}
        columns = [_typed(rows.columns[i], numbers.get(i), path) for i in kept]
        if path.suffix.lower() == ".xlsx":
            require_workbook_fits(path, columns, adding)
        return cls(
            path,
            [rows.names[i] for i in kept],
            columns,
            _dialect(items, path, rows.delimiter),
            [rows.names[i] for i in replaced],
            kept.index(rows.label) if rows.label in kept else None,
            rows.title,
        )

    def with_notes(self, notes: Sequence[str]) -> list[str]:
        """The notes on reading the data, with one on replaced columns unless that is routine."""
        outdated = on_added_columns(self.replaced)
        kept = [note for note in notes if note not in outdated]
        if not self.replaced or "label next" in map(added_name, self.replaced):
            return kept
        return [*kept, f"Replaced {len(self.replaced)} of an earlier run's columns."]

    @property
    def label_name(self) -> str | None:
        return None if self.label is None else self.names[self.label]

    @property
    def place_for_answers(self) -> str | None:
        if self.label is None:
            return None
        is_workbook = self.path.suffix.lower() == ".xlsx"
        filtered = ", which shows only them until you clear its filter" * is_workbook
        return f"the column {self.label_name!r} of {legible(self.path)}{filtered}"

    def write(self, added: Columns, path: Path, shows_only_questions: bool = False) -> None:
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
        if suffix == ".parquet":
            _write_parquet(frame, path)
        elif suffix != ".xlsx":
            write_csv(frame, path, **self.dialect)
        elif self.label is None or "label_next" not in added:
            write_workbook(frame, path, self.title)
        else:
            ranks = len(self.names) + list(added).index("label_next")
            mark = partial(mark_questions, frame, self.label, ranks, shows_only_questions)
            write_workbook(frame, path, self.title, mark)


def _dialect(items: Items, path: Path, delimiter: str) -> dict[str, str]:
    """The added numbers get the decimal mark of the table's own, so that the file has only one."""
    marks = {column.decimal for column in items.content.columns} if items.table else set()
    if path.suffix.lower() == ".tsv":
        return {"sep": "\t", "decimal": "," if "," in marks else "."}
    if delimiter == ";":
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

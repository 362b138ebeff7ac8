"""Tables that are safe to open in a spreadsheet: text stays text, and never runs as a formula."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from lapweave._utils.errors import InputError
from lapweave._utils.files import replacing

FLOAT_FORMAT = "%.10g"
WORKBOOK_LIMITS = {"rows": 2**20, "columns": 2**14, "characters in a cell": 2**15 - 1}
SHEET_TITLE = re.compile(r"(?!')[^][:*?/\\]{1,31}(?<!')")  # as Excel allows it
FORMULA = re.compile(r"(?![-+]?[\d.,]+(?:[eE][-+]?\d+)?$)[-+=@\t\r]")


def armored(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def unarmored(cell: Any) -> Any:
    return (
        cell[1:] if isinstance(cell, str) and cell[:1] == "'" and FORMULA.match(cell, 1) else cell
    )


def write_csv(table: pd.DataFrame, path: Path, **dialect: Any) -> None:
    with replacing(path) as scratch:
        _mapped(table, armored).to_csv(scratch, index=False, float_format=FLOAT_FORMAT, **dialect)


def as_written(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its numbers rounded as `write_csv` rounds them."""
    numbers = table.select_dtypes(float).map(lambda value: float(FLOAT_FORMAT % value))
    return table.assign(**numbers)


def require_workbook_fits(path: Path, columns: Sequence[Any], more_columns: int) -> None:
    """Refuse columns of cells that an xlsx file cannot hold, below a header."""
    texts = (cell for cells in columns if cells.dtype == object for cell in cells)
    longest = max((len(cell) for cell in texts if isinstance(cell, str)), default=0)
    sizes = len(columns[0]) + 1, len(columns) + more_columns, longest
    for (what, limit), size in zip(WORKBOOK_LIMITS.items(), sizes, strict=True):
        if size > limit:
            raise InputError(
                f"{path} would have {size:,} {what}, and an xlsx file holds {limit:,}; "
                "write a .csv or .parquet file instead"
            )


def write_workbook(
    table: pd.DataFrame,
    path: Path,
    title: str | None = None,
    finish: Callable[[Any, Any], None] | None = None,
) -> None:
    """Each cell is written by its type, since xlsxwriter would take some text for formulas.

    `finish` gets xlsxwriter's workbook and sheet, to format them.
    """
    from xlsxwriter import Workbook

    with replacing(path) as scratch, Workbook(scratch) as book:
        sheet = book.add_worksheet(title if title and SHEET_TITLE.fullmatch(title) else None)
        for column, (name, cells) in enumerate(table.items()):
            for row, cell in enumerate([name, *cells.tolist()]):
                if isinstance(cell, str) and cell:
                    sheet.write_string(row, column, cell)
                elif not pd.isna(cell):
                    sheet.write(row, column, cell)
        if finish:
            finish(book, sheet)


def read_csv(path: Path, text: tuple[str, ...]) -> pd.DataFrame:
    """Read back one of our own tables, keeping the `text` columns as they were written."""
    table = pd.read_csv(
        path,
        dtype=dict.fromkeys(text, str),
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    )
    return _mapped(table.fillna(dict.fromkeys(text, "")), unarmored)


def _mapped(table: pd.DataFrame, change: Any) -> pd.DataFrame:
    is_numeric = pd.api.types.is_numeric_dtype
    columns = [cells if is_numeric(cells) else cells.map(change) for _, cells in table.items()]
    mapped = pd.DataFrame(dict(enumerate(columns)), table.index)
    return mapped.set_axis(table.columns.map(change), axis=1)

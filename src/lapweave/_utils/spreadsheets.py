"""Tables that are safe to open in a spreadsheet: text stays text, and never runs as a formula."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from lapweave._utils.files import replacing

FLOAT_FORMAT = "%.10g"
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


def write_workbook(table: pd.DataFrame, path: Path) -> None:
    settings = {"options": {"strings_to_formulas": False, "strings_to_urls": False}}
    with replacing(path) as scratch:
        table.to_excel(scratch, index=False, engine="xlsxwriter", engine_kwargs=settings)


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
    table = table.rename(columns=change)
    for place, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            table.isetitem(place, table.iloc[:, place].map(change))
    return table

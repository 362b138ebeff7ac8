"""A table file's cells. DuckDB finds a text file's dialect, and calamine reads workbooks."""

import glob
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import duckdb
import numpy as np

from lapweave._utils.errors import InputError
from lapweave._utils.memory import require_memory
from lapweave.numerics.arrays import Array

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
BYTES_PER_FILE_BYTE = 20


@dataclass
class Sheet:
    cells: Array  # text, rows by columns, empty where blank
    delimiter: str = ""


def read_sheets(path: Path) -> dict[str, Sheet]:
    if not path.is_file():
        raise InputError(f"{path} is not a file that exists")
    if not path.stat().st_size:
        raise InputError(f"{path} is empty")
    size = BYTES_PER_FILE_BYTE * path.stat().st_size
    require_memory(size, f"reading {path}", "save it as npz or HDF5")
    if path.suffix.lower() in WORKBOOKS:
        return _workbook(path)
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
            reader = _parquet if path.suffix.lower() == ".parquet" else _delimited
            return {"": reader(database, path)}
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    except duckdb.Error as error:
        cause = " ".join(str(error).split("Possible")[0].split())
        raise InputError(f"cannot read {path} as a table: {cause[:300]}") from None


def _delimited(database: Any, path: Path) -> Sheet:
    dialect = """header = false, all_varchar = true, quote = '"', escape = '"', comment = ''"""
    with (
        NamedTemporaryFile("w", encoding="utf-8") as tidy,
        path.open(encoding="utf-8-sig") as lines,
    ):
        tidy.writelines(filter(str.strip, lines))  # DuckDB trips on mixed line ends and blank lines
        tidy.flush()
        sniffed = database.execute(f"SELECT Delimiter FROM sniff_csv(?, {dialect})", [tidy.name])
        (delimiter,) = sniffed.fetchone()
        read = database.execute(f"FROM read_csv(?, {dialect}, delim = ?)", [tidy.name, delimiter])
        return Sheet(_text(read.fetchnumpy()), delimiter)


def _parquet(database: Any, path: Path) -> Sheet:
    query = "SELECT COLUMNS(*)::VARCHAR FROM read_parquet(?, hive_partitioning = false)"
    columns = database.execute(query, [glob.escape(str(path.resolve()))]).fetchnumpy()
    return Sheet(np.vstack([np.array(list(columns), "T"), _text(columns)]))


def _text(columns: dict[str, Array]) -> Array:
    return np.column_stack([np.ma.filled(column, "").astype("T") for column in columns.values()])


def _workbook(path: Path) -> dict[str, Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheets = {
            n: book.get_sheet_by_name(n).to_python(skip_empty_area=False) for n in book.sheet_names
        }
    except CalamineError as error:
        raise InputError(f"cannot read {path} as a workbook: {error}") from None
    return {
        name: Sheet(np.array([[as_text(cell) for cell in row] for row in rows], "T"))
        for name, rows in sheets.items()
        if rows
    }


def as_text(value: Any) -> str:
    """A cell as a person would type it: 3, not 3.0."""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)

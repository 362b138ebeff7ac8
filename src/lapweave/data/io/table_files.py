"""Reading a table from a file: its sheet, its header row, and the rows under that.

DuckDB reads text files and Parquet, and calamine reads workbooks.
"""

import glob
from collections.abc import Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import duckdb
import numpy as np

from lapweave._utils.errors import InputError, unknown
from lapweave._utils.memory import require_memory
from lapweave._utils.text import normalized
from lapweave.data.io.damage import reading
from lapweave.data.table import Table
from lapweave.numerics.arrays import Array

HEADER_ROWS = 50  # how far down the header may be
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
MEMORY_PER_FILE_BYTE = 20


def read_table(
    path: Path,
    wanted: Sequence[str],
    sheet: str | None = None,
    decimal: str | None = None,
    has_header: bool | None = None,
) -> Table:
    """Read the table whose header has one of the `wanted` names. Errors name the first of them."""
    sheets, delimiter = _read_sheets(path)
    if sheet is not None and "" not in sheets:
        if sheet not in sheets:
            raise InputError(f"{path}: {unknown('sheet', sheet, sheets)}")
        sheets = {sheet: sheets[sheet]}
    sheets = {name: np.strings.strip(cells) for name, cells in sheets.items()}
    headers = {name: _header_row(cells, wanted) for name, cells in sheets.items()}
    found = {name: row for name, row in headers.items() if row is not None}
    if len(found) > 1:
        raise InputError(f"{path}: the sheets {list(found)} all match; choose one with `sheet`")
    if not found:
        tops = [cell for cells in sheets.values() for cell in cells[:3].ravel().tolist() if cell]
        if any(normalized(wanted[0]) in normalized(top) and set(top) & set(",;\t") for top in tops):
            raise InputError(f"{path}: the rows do not all have the same number of cells")
        raise InputError(f"{path}: {unknown('column', wanted[0], tops)}")
    ((name, header),) = found.items()
    cells = sheets[name][header:]
    filled = cells != ""
    cells = cells[filled.any(axis=1)][:, filled.any(axis=0)]
    if len(cells) < 2:
        raise InputError(f"{path} has a header but no rows")
    return Table(path, cells[0].tolist(), cells[1:], delimiter, decimal)


def _header_row(cells: Array, wanted: Sequence[str]) -> int | None:
    top = cells[:HEADER_ROWS].tolist()
    names = set(map(normalized, wanted))
    rows = [i for i, row in enumerate(top) if names & set(map(normalized, row))]
    # A title above the table may equal a column's name, but it is alone in its row.
    return next((i for i in rows if sum(map(bool, top[i])) > 1), rows[0] if rows else None)


def _read_sheets(path: Path) -> tuple[dict[str, Array], str]:
    """Each sheet's cells as text, and a text file's delimiter.

    A file that is not a workbook has one sheet, whose name is empty.
    """
    if not path.is_file():
        raise InputError(f"{path} does not exist, or is not a file")
    if not path.stat().st_size:
        raise InputError(f"{path} is empty")
    size = MEMORY_PER_FILE_BYTE * path.stat().st_size
    require_memory(size, f"reading {path}", "save it as npz or HDF5")
    if path.suffix.lower() in WORKBOOKS:
        return _workbook(path), ""
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
            if path.suffix.lower() == ".parquet":
                return {"": _parquet(database, path)}, ""
            return _delimited(database, path)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    except duckdb.Error as error:
        cause = " ".join(str(error).split("Possible")[0].split())
        raise InputError(f"cannot read {path} as a table: {cause[:300]}") from None


def _delimited(database: Any, path: Path) -> tuple[dict[str, Array], str]:
    dialect = """header = false, all_varchar = true, quote = '"', escape = '"', comment = ''"""
    with (
        NamedTemporaryFile("w", encoding="utf-8") as tidy,
        path.open(encoding="utf-8-sig") as lines,
    ):
        tidy.writelines(filter(str.strip, lines))  # DuckDB fails on mixed line ends and blank lines
        tidy.flush()
        sniffed = database.execute(f"SELECT Delimiter FROM sniff_csv(?, {dialect})", [tidy.name])
        (delimiter,) = sniffed.fetchone()
        read = database.execute(f"FROM read_csv(?, {dialect}, delim = ?)", [tidy.name, delimiter])
        return {"": _text(read.fetchnumpy())}, delimiter


def _parquet(database: Any, path: Path) -> Array:
    query = "SELECT COLUMNS(*)::VARCHAR FROM read_parquet(?, hive_partitioning = false)"
    columns = database.execute(query, [glob.escape(str(path.resolve()))]).fetchnumpy()
    return np.vstack([np.array(list(columns), "T"), _text(columns)])


def _text(columns: dict[str, Array]) -> Array:
    return np.column_stack([np.ma.filled(column, "").astype("T") for column in columns.values()])


def _workbook(path: Path) -> dict[str, Array]:
    from python_calamine import CalamineWorkbook

    with reading(f"{path} as a workbook"), path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
        return {
            name: np.array([[as_text(cell) for cell in row] for row in rows], "T")
            for name in book.sheet_names
            if (rows := book.get_sheet_by_name(name).to_python(skip_empty_area=False))
        }


def as_text(value: Any) -> str:
    """A cell as a person would type it: 3, not 3.0."""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)

"""Reading a table from a file: choosing the reader for its format, and choosing its sheet."""

import json
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO, TextIOWrapper
from itertools import chain
from pathlib import Path, PurePath
from tempfile import NamedTemporaryFile

from lapweave._utils.errors import InputError, unknown
from lapweave._utils.memory import require_memory
from lapweave.data.io.arff import read_arff
from lapweave.data.io.compressed import OPENERS, decompressed_chunks
from lapweave.data.io.damage import reading
from lapweave.data.io.delimited import read_delimited
from lapweave.data.io.grid import Grid, as_text, grid_of
from lapweave.data.io.headers import find_table, named_row, without_repeated_headers
from lapweave.data.io.json_tables import read_json
from lapweave.data.io.listing import ARCHIVE_ENDINGS, DataFile, list_files
from lapweave.data.table import Table

DELIMITED = (".csv", ".tsv", ".tab", ".txt", ".data", ".dat")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON = (".json", ".jsonl", ".ndjson")
TABLE_FILES = (*DELIMITED, *WORKBOOKS, *JSON, ".parquet", ".arff")
ARRAY_FILES = (".npy", ".npz", ".mat", ".h5", ".hdf5", ".h5ad")
KNOWN_FORMATS = (
    f"lapweave reads tables ({' '.join(TABLE_FILES)}), also compressed ({' '.join(OPENERS)} "
    f".zip), arrays ({' '.join(ARRAY_FILES)}), and folders of images or meshes"
)
MEMORY_PER_FILE_BYTE = 20


def read_table(
    path: Path,
    wanted: Sequence[str],
    sheet: str | None = None,
    decimal: str | None = None,
    has_header: bool | None = None,
) -> Table:
    """Read the table that has one of the `wanted` columns. Errors name the first of them.

    A column can also be wanted by its number, from 1, or as "last".
    """
    grid = read_grid(path, wanted, sheet)
    with _naming_the_formats(grid.suffix):
        table = find_table(path, grid, wanted, has_header)
    table.decimal = decimal
    return table


def read_grid(path: Path, wanted: Sequence[str], sheet: str | None = None) -> Grid:
    """The cells of the file, or of the sheet that has one of the `wanted` columns."""
    suffix, content = _unpacked(path)
    with _naming_the_formats(suffix):
        grid = _chosen_sheet(path, _sheets(path, suffix, content, wanted), wanted, sheet)
    grid.suffix = suffix
    return without_repeated_headers(grid)


@contextmanager
def _naming_the_formats(suffix: str) -> Iterator[None]:
    """Text goes by many names, so a file with an unknown suffix is tried as that."""
    try:
        yield
    except InputError as error:
        if suffix in TABLE_FILES:
            raise
        raise type(error)(f"{error} (If the format is the cause: {KNOWN_FORMATS}.)") from None


def packed_tables(archive: Path) -> list[DataFile]:
    """The tables in a zip or tar file. Beside another table, a .txt file is taken for a readme."""
    tables = [file for file in list_files(archive) if file.path.suffix.lower() in TABLE_FILES]
    return [file for file in tables if file.path.suffix.lower() != ".txt"] or tables


def _unpacked(path: Path) -> tuple[str, bytes]:
    """The suffix that tells the table's format, and its bytes."""

    def require_room(size: int) -> None:
        require_memory(MEMORY_PER_FILE_BYTE * size, f"reading {path}", "save it as npz or HDF5")

    if not path.is_file():
        raise InputError(f"{path} does not exist, or is not a file")
    require_room(path.stat().st_size)
    name = PurePath(path.name.lower())
    with reading(path):
        if name.name.endswith(ARCHIVE_ENDINGS):
            if len(tables := packed_tables(path)) != 1:
                found = [str(file.path) for file in tables[:5]] or "none"
                raise InputError(f"{path} must hold one table, and holds {found}; unpack it")
            require_room(tables[0].packed_size)
            return tables[0].path.suffix.lower(), tables[0].read()
        if name.suffix not in OPENERS:
            return name.suffix, path.read_bytes()
        content = BytesIO()
        for chunk in decompressed_chunks(path):
            require_room(content.tell() + len(chunk))
            content.write(chunk)
        return name.with_suffix("").suffix, content.getvalue()


def _sheets(path: Path, suffix: str, content: bytes, wanted: Sequence[str]) -> dict[str, Grid]:
    """A file that is not a workbook has one sheet, whose name is empty."""
    if not content:
        raise InputError(f"{path} is empty")
    if suffix in WORKBOOKS:
        return reading(f"{path} as a workbook")(_workbook)(content)
    with reading(f"{path} as a table"):
        if suffix == ".parquet":
            return {"": _parquet(content)}
        try:
            lines = TextIOWrapper(BytesIO(content), encoding="utf-8-sig").readlines()
        except UnicodeDecodeError:
            advice = "; save it as CSV UTF-8" * (suffix in TABLE_FILES)
            raise InputError(f"{path} is not UTF-8 text{advice}") from None
        if suffix == ".arff":
            return {"": read_arff(lines)}
        if suffix in JSON:
            return {"": read_json(lines)}
        return {"": read_delimited(lines, wanted, is_csv=suffix in (".csv", ".tsv"))}


def _chosen_sheet(
    path: Path, sheets: dict[str, Grid], wanted: Sequence[str], sheet: str | None
) -> Grid:
    if not (sheets := {name: grid for name, grid in sheets.items() if grid.cells.size}):
        raise InputError(f"{path} is empty")
    if sheet is not None and "" not in sheets:
        if sheet not in sheets:
            raise InputError(f"{path}: {unknown('sheet', sheet, sheets)}")
        return sheets[sheet]
    names = list(sheets)
    if len(names) > 1:
        names = [name for name in names if named_row(sheets[name], wanted) is not None]
    if len(names) > 1:
        raise InputError(f"{path}: the sheets {names} all match; choose one with `sheet`")
    if not names:
        raise InputError(
            f"{path}: none of the sheets {list(sheets)} has a column named {wanted[0]!r}; "
            "check the name, or choose a sheet with `sheet`"
        )
    return sheets[names[0]]


def _parquet(content: bytes) -> Grid:
    import duckdb

    with (
        NamedTemporaryFile() as file,
        duckdb.connect(config={"autoinstall_known_extensions": False}) as database,
    ):
        file.write(content)
        file.flush()
        table = database.read_parquet(file.name, hive_partitioning=False)
        texts = [
            f"to_json(#{i})" if str(kind).endswith("]") else f"#{i}"
            for i, kind in enumerate(table.types, 1)
        ]
        read = table.select(", ".join(f"coalesce({text}::VARCHAR, '')" for text in texts))
        rows = zip(*read.fetchnumpy().values(), strict=True)
        grid = grid_of(chain([table.columns], rows), is_named=True)
        query = "SELECT value FROM parquet_kv_metadata(?) WHERE key = 'pandas'"
        for (metadata,) in database.execute(query, [file.name]).fetchall():
            columns = json.loads(metadata)["columns"]
            declared = (c["name"] for c in columns if c["pandas_type"] == "categorical")
            grid.categories = frozenset(map(str, declared))
        return grid


def _workbook(content: bytes) -> dict[str, Grid]:
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(BytesIO(content))
    sheets = {}
    for name in book.sheet_names:
        # calamine warns that it will stop loading merged ranges, which are not used here anyway.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        texts = (list(map(as_text, row)) for row in rows)
        sheets[name] = grid_of(row for row in texts if any(map(str.strip, row)))
    return sheets

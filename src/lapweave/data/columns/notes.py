"""Sentences for the user on how the columns were read. They stay short for any table."""

from collections.abc import Mapping, Sequence

import numpy as np

from lapweave.data.columns.column import Column, Parsed, is_missing
from lapweave.data.table import Table

LISTED = 4
PLURALS = {
    "number": "numbers",
    "boolean": "yes or no",
    "category": "categories",
    "date": "dates",
    "text": "free text",
    "vector": "vectors",
}
FINDINGS = {
    "codes": ("Read as categories, since numbers are mixed with much other text", "number"),
    "remarks": ("Left out as occasional remarks", "text"),
    "empty": ("Left out as empty", None),
}


def listed(names: Sequence[str], most: int = LISTED) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most + 1 else ""
    return ", ".join(names[:most] if more else names) + more


def summary(table: Table, parsed: Parsed) -> str:
    parts = []
    for kind, plural in PLURALS.items():
        if names := [_described(column) for column in parsed.columns if column.kind == kind]:
            parts.append(f"as {plural} {listed(names)}")
    sentence = f"Read {'; '.join(parts)}."
    gaps = sum(int(_is_missing(values).sum()) for values in parsed.values)
    return sentence + (f" Missing cells: {gaps:,}." if gaps else "")


def _described(column: Column) -> str:
    order = {True: "day first", False: "month first", None: ""}[column.day_first]
    detail = column.unit or order or (f"{column.width:,} numbers" if column.width > 1 else "")
    return repr(column.name) + (f" ({detail})" if detail else "")


def _is_missing(values: np.ndarray) -> np.ndarray:
    if values.dtype != float:
        return values == ""
    return np.isnan(values) if values.ndim == 1 else np.isnan(values).all(axis=1)


def on_findings(table: Table, found: Mapping[int, str]) -> list[str]:
    sentences = []
    for finding, (opening, kind) in FINDINGS.items():
        if positions := [i for i in found if found[i] == finding]:
            advice = f" To change that, {table.how_to_state(positions[0], kind)}." if kind else ""
            names = listed([repr(table.names[i]) for i in positions])
            sentences.append(f"{opening}: {names}.{advice}")
    return sentences


def on_letter_case(parsed: Parsed) -> list[str]:
    """Name the short codes that stay two categories, though they may be one."""
    pairs = []
    for column, values in zip(parsed.columns, parsed.values, strict=True):
        first: dict[str, str] = {}
        for name in sorted(set(values.tolist())) if column.kind == "category" else ():
            if (other := first.setdefault(name.casefold(), name)) != name:
                pairs.append(f"{other!r} and {name!r} in {column.name!r}")
                break
    opening = "Codes that differ only in letter case count as different categories"
    return [f"{opening}: {listed(pairs)}. If they are one, spell them alike."] if pairs else []


def on_stray_cells(table: Table, positions: Sequence[int], parsed: Parsed) -> list[str]:
    """Name the cells that hold something, but not what their column does."""
    strays = []
    for i, values in zip(positions, parsed.values, strict=True):
        if values.dtype == float and len(gaps := np.flatnonzero(_is_missing(values))):
            cells = table.strings(i)
            if rows := [row for row in gaps if not is_missing(cells[row])]:
                example = f"{cells[rows[0]][:30]!r} in row {rows[0] + 1}"
                strays.append(f"{len(rows):,} in {table.names[i]!r} ({example})")
    opening = f"Cells of {table.path.name} that do not fit their column count as missing"
    return [f"{opening}: {listed(strays)}."] if strays else []

"""Telling the user which rows to label next, and where they are in the output."""

from collections.abc import Iterator

from lapweave.data.dataset import Items
from lapweave.labeling.summary import counted, joined, row_name, spreadsheet_row

LISTED = 20
SNIPPET_WIDTHS = 40, 85  # the least and the most; ids take their room from it


def in_brief(items: Items, rows: list[int]) -> Iterator[str]:
    """For a user who has not asked for questions."""
    if rows:
        yield f"Most worth labeling next: {joined([row_name(items, row) for row in rows])}"


def in_full(items: Items, rows: list[int], place: str, how_to_go_on: str) -> Iterator[str]:
    """`place` says where the answers go."""
    if not rows:
        yield "No row is left to ask about."
        return
    yield f"Label {counted(len(rows), 'row')} next, in {place}:"
    shown = rows[:LISTED]
    columns = {
        "#": [str(rank) for rank in range(1, len(shown) + 1)],
        "row": [str(spreadsheet_row(row)) for row in shown],
    }
    if not (items.table and items.is_numbered):
        columns["id"] = [_one_line(items.ids[row]) for row in shown]
    if items.table:
        least, most = SNIPPET_WIDTHS
        width = max(least, most - max(map(len, columns.get("id", [""]))))
        columns[""] = [_snippet(items, row, width) for row in shown]
    widths = [max(map(len, [name, *cells])) for name, cells in columns.items()]
    for cells in [list(columns), *zip(*columns.values(), strict=True)]:
        numbers = map(str.rjust, cells[:2], widths[:2])
        yield f"  {'  '.join([*numbers, *map(str.ljust, cells[2:], widths[2:])])}".rstrip()
    if len(rows) > LISTED:
        yield f"  and {len(rows) - LISTED:,} more; sort by `label_next` to bring all to the top."
    yield f"Then {how_to_go_on}."


def _snippet(items: Items, row: int, width: int) -> str:
    """The row's free text, or else its first few features."""
    table, kinds = items.table, [column.kind for column in items.content.columns]
    assert table
    cells = {i: table.cells[row, i] for i in items.feature_positions}
    texts = [cell for cell, kind in zip(cells.values(), kinds, strict=True) if kind == "text"]
    pairs = [f"{table.names[i]}={cell}" for i, cell in cells.items() if cell]
    snippet = _one_line(" / ".join(filter(None, texts)) or ", ".join(pairs))
    return snippet if len(snippet) <= width else f"{snippet[: width - 1]}…"


def _one_line(text: str) -> str:
    """Without line breaks, and without the control characters that a terminal would obey."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())

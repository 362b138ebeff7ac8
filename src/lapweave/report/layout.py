"""Arranging a table of scores in rows and columns, and cutting it into blocks that fit a page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TypeVar

from lapweave.report.marking import Entry
from lapweave.report.tables import ScoreTable, Setting
from lapweave.report.typesetting import as_plain

T = TypeVar("T")
# A page's size in characters and lines of a table's type. LaTeX shrinks what is still too wide.
PAGE_WIDTH, PAGE_HEIGHT = 102, 40
GAP = 2  # between columns
FEW_SETTINGS = 6


@dataclass(frozen=True)
class Grid:
    header: list[list[Entry]]
    groups: list[list[list[Entry]]]  # of rows; a rule separates two groups
    label_columns: int  # at the left, before the scores


def grid(table: ScoreTable) -> Grid:
    return _row_per_method(table) if _has_row_per_method(table) else _row_per_setting(table)


def blocks(table: ScoreTable) -> Iterator[Grid]:
    """The table in pieces, to be set one below the other. A dataset is cut only if it must be."""
    count = len(table.methods)
    # Cutting between the methods would part those that are compared, so it must be asked for.
    would_part = table.spec.rows is None and count > _columns_that_fit(table, by_method=False)
    by_method = would_part or _has_row_per_method(table)
    across = _columns_that_fit(table, by_method)
    most_methods, most_settings = (PAGE_HEIGHT, across) if by_method else (across, PAGE_HEIGHT)
    for settings in _whole_datasets(table.settings, most_settings):
        for shown in _evenly(range(count), most_methods):
            part = replace(
                table,
                methods=[table.methods[i] for i in shown],
                settings=[Setting(s.labels, [s.entries[i] for i in shown]) for s in settings],
            )
            yield _row_per_method(part) if by_method else _row_per_setting(part)


def _has_row_per_method(table: ScoreTable) -> bool:
    """Papers prefer that, but many settings take less room as rows."""
    if table.spec.rows:
        return table.spec.rows == "methods"
    return len(table.settings) <= max(len(table.methods), FEW_SETTINGS)


def _row_per_method(table: ScoreTable) -> Grid:
    header = []
    for level, axis in enumerate(["", *table.axes]):
        spans = groupby(setting.labels[: level + 1] for setting in table.settings)
        header.append([Entry(axis), *(Entry(key[-1], span=len(list(run))) for key, run in spans)])
    rows = [
        [method, *(setting.entries[number] for setting in table.settings)]
        for number, method in enumerate(table.methods)
    ]
    return Grid(header, [list(run) for _, run in groupby(rows, lambda row: row[0].highlighted)], 1)


def _row_per_setting(table: ScoreTable) -> Grid:
    groups = []
    for settings in _by_dataset(table.settings):
        rows, above = [], tuple[str, ...]()
        for setting in settings:
            labels = [
                Entry("" if setting.labels[: level + 1] == above[: level + 1] else label)
                for level, label in enumerate(setting.labels)
            ]
            rows.append([*labels, *setting.entries])
            above = setting.labels
        groups.append(rows)
    if all(len(rows) == 1 for rows in groups):
        groups = [[row for (row,) in groups]]
    return Grid([[Entry(""), *map(Entry, table.axes), *table.methods]], groups, 1 + len(table.axes))


def _columns_that_fit(table: ScoreTable, by_method: bool) -> int:
    def width(texts: Sequence[str]) -> int:
        return GAP + max(len(as_plain(text)) for text in texts)

    methods = [method.text for method in table.methods]
    levels = list(zip(*(setting.labels for setting in table.settings), strict=True))
    shown = [entry for setting in table.settings for entry in setting.entries]
    scores = width([f"{e.text}±{e.deviation}" if e.deviation else e.text for e in shown])
    if by_method:
        left, heads = width([*methods, *table.axes]), levels[-1]
    else:
        left = sum(width([a, *labels]) for a, labels in zip(["", *table.axes], levels, strict=True))
        heads = tuple(methods)
    column = sum(max(scores, width([head])) for head in heads) / len(heads)
    return table.spec.columns or max(2, int((PAGE_WIDTH - left) / column))


def _whole_datasets(settings: list[Setting], most: int) -> list[list[Setting]]:
    """As few runs of at most that many settings as whole datasets allow, of about equal length."""
    pieces = [piece for own in _by_dataset(settings) for piece in _evenly(own, most)]

    def packed(limit: int) -> list[list[Setting]]:
        runs: list[list[Setting]] = []
        for piece in pieces:
            if not runs or len(runs[-1]) + len(piece) > limit:
                runs.append([])
            runs[-1] += piece
        return runs

    limits = range(1, min(most, len(settings)) + 1)
    return min(map(packed, limits), key=len)


def _by_dataset(settings: list[Setting]) -> list[list[Setting]]:
    return [list(run) for _, run in groupby(settings, lambda setting: setting.labels[0])]


def _evenly(items: Sequence[T], most: int) -> list[Sequence[T]]:
    size = -(-len(items) // -(-len(items) // most))
    return [items[start : start + size] for start in range(0, len(items), size)]

"""Tables of scores as HTML, for the report."""

from lapweave.config.presentation import Table
from lapweave.report.layout import grid
from lapweave.report.marking import Entry
from lapweave.report.results import Results
from lapweave.report.tables import ALL_SCORES, ScoreTable, score_tables, tables_by_file
from lapweave.report.typesetting import as_html

OPEN_TABLES = 3  # if the config asks for none; the others are folded


def html_tables(results: Results) -> str:
    """The tables of the LaTeX files, and then those of the other metrics."""
    files = tables_by_file(results).items()
    shown = [(table, file) for file, tables in files for table in tables]
    asked_for = sum(table.spec is not ALL_SCORES for table, _ in shown)
    first = asked_for or min(len(shown), OPEN_TABLES)
    for metric in results.manifest.metrics[1:]:
        shown += [
            (table, "") for table in score_tables(results, Table(name="table", metric=metric))
        ]
    return "\n".join(_folded(*each, is_open=number < first) for number, each in enumerate(shown))


def _folded(table: ScoreTable, file: str, is_open: bool) -> str:
    arranged = grid(table)
    count = arranged.label_columns
    lines = [
        "<details open>" if is_open else "<details>",
        f"<summary>{as_html(table.title)} <code>{as_html(file)}</code></summary>",
        '<div class="scroll"><table class="scores"><thead>',
        *(_row("th", row, count) for row in arranged.header),
        "</thead>",
    ]
    for group in arranged.groups:
        lines += ["<tbody>", *(_row("td", row, count) for row in group), "</tbody>"]
    return "\n".join(
        [*lines, f'</table></div><p class="note">{as_html(table.legend)}</p></details>']
    )


def _row(tag: str, entries: list[Entry], label_columns: int) -> str:
    cells = []
    for column, entry in enumerate(entries):
        is_label = column < label_columns
        attributes = {
            ' class="label"': is_label,
            " data-highlighted": entry.highlighted,
            f' colspan="{entry.span}"': entry.span > 1,
        }
        opening = tag + "".join(text for text, applies in attributes.items() if applies)
        content = as_html(entry.text) if is_label or tag == "th" else _score(entry)
        cells.append(f"<{opening}>{content}</{tag}>")
    return f"<tr>{' '.join(cells)}</tr>"


def _score(entry: Entry) -> str:
    tag = "strong" if entry.bold else "span"
    deviation = f"±{entry.deviation}" if entry.deviation else ""
    return f"<{tag}>{entry.text}</{tag}><small>{deviation}<sup>{entry.mark}</sup></small>"

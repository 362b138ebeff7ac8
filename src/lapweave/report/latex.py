"""Tables of scores as LaTeX, to \\input into a document that loads booktabs."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from lapweave.report.layout import Grid, blocks
from lapweave.report.marking import Entry
from lapweave.report.tables import ScoreTable
from lapweave.report.typesetting import as_latex

OPENING = r"""% Needs \usepackage{booktabs}. With graphicx too, a wide table shrinks to fit.
\begingroup
\providecommand{\resizebox}[3]{#3}
\small\setlength{\tabcolsep}{4.5pt}"""
SHRINK_TO_FIT = r"\noindent\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"


def latex(tables: list[ScoreTable]) -> str:
    parts = []
    for table in tables:
        part = "\n\\medskip\n".join(map(_tabular, blocks(table)))
        if table.spec.note:
            note = as_latex(f"{table.title}. {table.legend}")
            part += "\n" + rf"\nopagebreak\smallskip{{\footnotesize\noindent {note}\par}}"
        parts.append(part)
    body = "\n\n\\bigskip\n".join(parts) or "This run has no scores for this table."
    return f"{OPENING}\n\n{body}\n\\endgroup\n"


def _tabular(grid: Grid) -> str:
    columns = list(zip(*(row for group in grid.groups for row in group), strict=True))
    alignment = ("l" * grid.label_columns).ljust(len(columns), "c")
    lines = [SHRINK_TO_FIT, rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", *_header(grid)]
    for group in grid.groups:
        lines.append(r"\midrule")
        for row in group:
            labels = map(_label, row[: grid.label_columns])
            scores = map(_score, row[grid.label_columns :], columns[grid.label_columns :])
            lines.append(" & ".join([*labels, *scores]) + r" \\")
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}}\par"])


def _header(grid: Grid) -> Iterator[str]:
    for row in grid.header:
        yield " & ".join(map(_label, row)) + r" \\"
        if row is not grid.header[-1]:
            ends = accumulate(head.span for head in row)
            yield "".join(rf"\cmidrule(lr){{{end + 1}-{last}}}" for end, last in pairwise(ends))


def _label(entry: Entry) -> str:
    text = as_latex(entry.text)
    if entry.highlighted:
        text = rf"\textbf{{\boldmath {text}}}" if "$" in text else rf"\textbf{{{text}}}"
    return rf"\multicolumn{{{entry.span}}}{{c}}{{{text}}}" if entry.span > 1 else text


def _score(entry: Entry, column: Sequence[Entry]) -> str:
    """A mean and its deviation, padded to line up with the column's others."""
    if not entry.is_number:
        return as_latex(entry.text)
    before = max(len(other.text) for other in column if other.is_number) - len(entry.text)
    after = max(len(other.deviation) for other in column) - len(entry.deviation)
    text = _blank(before) + (rf"\textbf{{{entry.text}}}" if entry.bold else entry.text)
    mark = rf"\rlap{{\textsuperscript{{{as_latex(entry.mark)}}}}}" if entry.mark else ""
    if not entry.deviation:
        return text + mark
    return rf"{text}{{\scriptsize$\,\pm${entry.deviation}{mark}{_blank(after)}}}"


def _blank(digits: int) -> str:
    return rf"\phantom{{{'0' * digits}}}" if digits else ""

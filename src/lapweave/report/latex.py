"""table.tex: tabulars to \\input into a document that loads booktabs."""

from collections.abc import Iterable

from lapweave.report.tables import Entry, Table

ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # after \\, LaTeX would read [ or * as its argument
        "*": "{*}",
        "\n": " ",
    }
)


def _escaped(text: str) -> str:
    return text.translate(ESCAPES)


def latex(tables: Iterable[Table], caption: str) -> str:
    blocks = [
        r"% Needs \usepackage{booktabs}.",
        *map(_tabular, tables),
        rf"\noindent{{\small {_escaped(caption)}}}",
    ]
    return "\n\n".join(blocks) + "\n"


def _tabular(table: Table) -> str:
    def line(name: str, entries: Iterable[Entry]) -> str:
        texts = [rf"\textbf{{{_escaped(e.text)}}}" if e.bold else _escaped(e.text) for e in entries]
        return " & ".join([_escaped(name), *texts]) + r" \\"

    return "\n".join(
        [
            rf"\noindent\begin{{tabular}}{{l{'r' * len(table.header)}}}",
            r"\toprule",
            line(table.title, map(Entry, table.header)),
            r"\midrule",
            *(line(*row) for row in table.rows),
            r"\bottomrule",
            r"\end{tabular}\medskip",
        ]
    )

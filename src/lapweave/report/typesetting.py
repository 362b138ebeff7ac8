"""Text with formulas in it, written out for LaTeX, HTML, Matplotlib or a terminal.

Within this package, a formula is enclosed in two characters that Unicode reserves for a program's
internal use. Display names can thus be joined with any other text, whose dollar signs and
backslashes stay text without being escaped first.
"""

import re
from collections.abc import Callable
from html import escape, unescape

from lapweave.config.formulas import SYMBOLS, Formula, parse
from lapweave.config.presentation import text_and_formulas

START, END = "\ufdd0", "\ufdd1"
FORMULA = re.compile(f"{START}(.*?){END}")
LATEX_ESCAPES = str.maketrans(
    # pdfLaTeX stops at a Greek letter or a mathematical sign that is typed as such.
    {character: f"${command}$" for command, character in SYMBOLS.items() if not character.isascii()}
    | {character: f"\\{character}" for character in "&%$#_{}"}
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
        "\N{NBSP}": "~",
        "–": "--",
        "−": "$-$",
    }
)


def with_formulas(display_name: str) -> str:
    """A name from the config, with its formulas enclosed as the other functions expect."""
    parts = text_and_formulas(display_name)
    parts[1::2] = [f"{START}{formula}{END}" for formula in parts[1::2]]
    return "".join(parts)


def as_latex(text: str) -> str:
    return _written(text, lambda words: words.translate(LATEX_ESCAPES), _in_dollars)


def as_html(text: str) -> str:
    return _written(text, escape, lambda formula: f'<span class="math">{formula.html}</span>')


def as_matplotlib(text: str) -> str:
    # Matplotlib has no escape for a backslash, which would take a formula's first dollar sign.
    text = text.replace("\\" + START, "\\ " + START)
    return _written(text, lambda words: words.replace("$", r"\$"), _in_dollars)


def as_plain(text: str) -> str:
    def without_tags(formula: Formula) -> str:
        html = formula.html.replace("<sub>", "_").replace("<sup>", "^")
        return unescape(re.sub("<.*?>", "", html))

    return _written(text, str, without_tags)


def _in_dollars(formula: Formula) -> str:
    return f"${formula.tex}$"


def _written(text: str, words: Callable[[str], str], formula: Callable[[Formula], str]) -> str:
    parts = FORMULA.split(text)
    parts[::2] = map(words, parts[::2])
    parts[1::2] = [formula(parse(source)) for source in parts[1::2]]
    return "".join(parts)

import subprocess

import numpy as np
import pytest
from matplotlib.figure import Figure

from lapweave._utils.errors import InputError
from lapweave.config import formulas
from lapweave.config.validation import validated
from lapweave.report.typesetting import as_html, as_latex, as_matplotlib, as_plain, with_formulas


def named(name):
    return validated({"experiments": {"e": {"datasets": "d"}}, "names": {"d": name}})


def random_names(count):
    """Every command once, and then those random strings of tokens that the config accepts."""
    rng = np.random.default_rng(0)
    commands = [*formulas.ACCENTS, *formulas.FONTS, r"\mathcal", r"\text"]
    symbols = [*formulas.SYMBOLS, *formulas.SIGNS, *formulas.ALIASES]
    names = ["$" + "".join(f"{symbol} x" for symbol in symbols) + "$"]
    names += [f"${command}{{L}}$" for command in commands]
    pieces = [*"{}_^$xL2\\" * 6, *commands, *symbols[::5], "{x}", "^2", "_i"]
    while len(names) < count:
        name = "a" + "".join(rng.choice(pieces, rng.integers(2))) + "$"
        name += "".join(rng.choice(pieces, rng.integers(1, 8))) + "$"
        try:
            names.append(named(name).names["d"])
        except InputError:
            continue
    return map(with_formulas, names)


def test_a_formula_is_typeset_and_the_text_around_it_stays_text():
    name = with_formulas(r"<b>5% \$ $\hat L_\alpha^{-1} < 2$")
    assert as_latex(name) == r"\textless{}b\textgreater{}5\% \$ $\hat{L}_{\alpha }^{-1}<2$"
    assert as_matplotlib(name) == r"<b>5% \$ $\hat{L}_{\alpha }^{-1}<2$"
    assert as_plain(name) == "<b>5% $ L̂_α^−1<2"
    assert as_html(name) == (
        '&lt;b&gt;5% $ <span class="math"><var>L̂</var><sub>α</sub><sup>−1</sup>&lt;2</span>'
    )


def test_dollar_signs_in_any_other_text_make_no_formula():
    assert as_latex(r"$\alpha$") == r"\$\textbackslash{}alpha\$"
    assert as_matplotlib("$a^$") == r"\$a^\$" and as_html("$x$") == "$x$"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        (r"$\input{secret}$", "unknown command 'input'"),
        (r"$\text{\input secret}$", "unknown command 'input'"),
        ("$^^5cinput{secret}$", "needs something after it"),
        ("$x%$", "cannot hold %"),
        ("$a & b$", "cannot hold &"),
        (r"$\alpah$", "did you mean 'alpha'"),
        ("$x^2^3$", "two of"),
        ("$x}$", "has no {"),
        ("${x$", "has no }"),
        ("$$", "empty"),
        ("$" + "{" * 50 + "x" + "}" * 50 + "$", "nested at most"),
        (r"$\mathcal{x}$", "one capital"),
        ("5 $", "at each end"),
        ("$\alpha$", "single quotes"),
    ],
)
def test_a_formula_that_is_unsafe_or_broken_is_refused_with_its_cause(name, cause):
    with pytest.raises(InputError, match=f"names.d: .*{cause}"):
        named(name)


# A missing glyph is only a warning. Older Matplotlib calls pyparsing by deprecated names.
@pytest.mark.filterwarnings("error", "ignore::DeprecationWarning")
def test_matplotlib_draws_every_name_that_the_config_accepts():
    figure = Figure()
    for name in random_names(60):
        assert figure.text(0, 0, as_matplotlib(name)).get_window_extent().width > 0


@pytest.mark.system
def test_latex_sets_every_name_that_the_config_accepts(tmp_path):
    body = "\n\n".join(rf"\textbf{{\boldmath {as_latex(name)}}}" for name in random_names(2000))
    document = rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "main.tex").write_text(document)
    subprocess.run(["pdflatex", "-halt-on-error", "main"], cwd=tmp_path, check=True)

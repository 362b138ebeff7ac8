"""The formulas that a display name may hold between dollar signs.

They are a small part of LaTeX that Matplotlib and a web page can show too. A formula is parsed and
written anew, so nothing that this module does not list can reach a document.
"""

import re
import unicodedata
from collections import deque
from html import escape
from string import ascii_letters, digits
from typing import NamedTuple

from lapweave._utils.errors import InputError, unknown

MAX_DEPTH = 4  # of nested braces and scripts; Matplotlib's parser runs out of stack on many
SYMBOLS = {
    f"\\{pair[:-1]}": pair[-1]
    for pair in """
        alphaα betaβ gammaγ deltaδ epsilonϵ varepsilonε zetaζ etaη thetaθ varthetaϑ iotaι kappaκ
        lambdaλ muμ nuν xiξ piπ rhoρ sigmaσ tauτ upsilonυ phiϕ varphiφ chiχ psiψ omegaω
        GammaΓ DeltaΔ ThetaΘ LambdaΛ XiΞ PiΠ SigmaΣ PhiΦ PsiΨ OmegaΩ
        ellℓ infty∞ nabla∇ partial∂ top⊤ prime′ star⋆ ast∗ dagger† circ∘ cdot⋅ times× pm±
        leq≤ geq≥ neq≠ approx≈ sim∼ in∈ to→
    """.split()  # noqa: SIM905
} | {r"\|": "‖", r"\%": "%", r"\,": "\N{THIN SPACE}", "\\ ": " "}
SIGNS = {sign: sign for sign in "+=<>()[]|/,.:;!*"} | {"-": "−"}
ACCENTS = {
    r"\hat": "\N{COMBINING CIRCUMFLEX ACCENT}",
    r"\bar": "\N{COMBINING MACRON}",
    r"\tilde": "\N{COMBINING TILDE}",
}
FONTS = {r"\mathrm": "{}", r"\mathbf": "<b>{}</b>", r"\mathit": "<i>{}</i>"}
SCRIPTS = {"_": "sub", "^": "sup"}
# Other ways to write the same.
ALIASES = {"'": r"^\prime", r"\le": r"\leq", r"\ge": r"\geq", r"\rightarrow": r"\to"} | {
    character: command for command, character in SYMBOLS.items() if not character.isascii()
}
TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S")


class Formula(NamedTuple):
    tex: str  # for LaTeX without packages, and for Matplotlib
    html: str


def parse(source: str) -> Formula:
    # In LaTeX `\text` needs a package, and in a short name it differs only by keeping spaces.
    source = re.sub(r"\\text(\{[^{}]*\})", lambda m: r"\mathrm" + m[1].replace(" ", "\\ "), source)
    spelled = (ALIASES.get(token, token) for token in TOKEN.findall(source))
    tokens = deque(token for text in spelled for token in TOKEN.findall(text))
    formula = _sequence(tokens, depth=0)
    if tokens:
        raise InputError("a } has no {")
    return formula


def _sequence(tokens: deque[str], depth: int) -> Formula:
    """Read up to the next closing brace, or to the end."""
    parts, scripts = [], set[str]()
    while tokens and tokens[0] != "}":
        if tokens[0] not in SCRIPTS:
            parts.append(_atom(tokens, depth))
            scripts.clear()
            continue
        if (sign := tokens.popleft()) in scripts:
            raise InputError(f"a symbol has two of {sign}; put both in one pair of braces")
        scripts.add(sign)
        tex, html = _argument(tokens, depth)
        parts.append(Formula(f"{sign}{{{tex}}}", f"<{SCRIPTS[sign]}>{html}</{SCRIPTS[sign]}>"))
    if not parts:
        raise InputError("a formula or a pair of braces is empty")
    return Formula(*map("".join, zip(*parts, strict=True)))


def _argument(tokens: deque[str], depth: int) -> Formula:
    """Read one symbol, or several in braces."""
    if depth == MAX_DEPTH:
        raise InputError(f"a formula may be nested at most {MAX_DEPTH} deep")
    if not tokens or tokens[0] in ("}", *SCRIPTS):
        raise InputError("a command, _ or ^ needs something after it")
    if tokens[0] != "{":
        return _atom(tokens, depth + 1)
    tokens.popleft()
    inner = _sequence(tokens, depth + 1)
    if not tokens:
        raise InputError("a { has no }")
    tokens.popleft()
    return inner


def _atom(tokens: deque[str], depth: int) -> Formula:
    if tokens[0] == "{":
        tex, html = _argument(tokens, depth)
        return Formula(f"{{{tex}}}", html)
    token = tokens.popleft()
    if token in ascii_letters:
        return Formula(token, f"<var>{token}</var>")
    if token in digits or token in SIGNS:
        return Formula(token, escape(SIGNS.get(token, token)))
    if token in SYMBOLS:
        return Formula(f"{token} ", SYMBOLS[token])
    commands = [*ACCENTS, *FONTS, r"\mathcal"]
    if token not in commands:
        known = (name[1:] for name in (*commands, *SYMBOLS) if name[1:].isalpha())
        is_command = token.startswith("\\")
        raise InputError(
            unknown("command", token[1:], known) if is_command else f"a formula cannot hold {token}"
        )
    tex, html = _argument(tokens, depth)
    return Formula(f"{token}{{{tex}}}", _styled(token, re.sub("</?var>", "", html)))


def _styled(command: str, html: str) -> str:
    if command in FONTS:
        return FONTS[command].format(html)
    if command in ACCENTS and len(html) == 1:
        return f"<var>{html}{ACCENTS[command]}</var>"
    if command == r"\mathcal" and re.fullmatch("[A-Z]", html):
        # Unicode had some script capitals before it got a block for mathematics.
        block = "" if html in "BEFHILMR" else "MATHEMATICAL "
        return unicodedata.lookup(f"{block}SCRIPT CAPITAL {html}")
    raise InputError(f"{command} takes one {'letter' if command in ACCENTS else 'capital'}")

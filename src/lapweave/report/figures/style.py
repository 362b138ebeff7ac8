"""The style that all figures share.

The colors suit color-blind readers, and each method also has a marker of its own.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any, Literal, NotRequired, TypedDict
from zlib import crc32

from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from lapweave._utils.files import replacing
from lapweave.report.figures.panels import unclutter
from lapweave.report.typesetting import as_matplotlib, as_plain

# Okabe and Ito's colors, without the yellow, which is faint on white, then three of Paul Tol's.
COLORS = [
    "#0072B2",
    "#56B4E9",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#E69F00",
    "#000000",
    "#882255",
    "#999933",
    "#332288",
]
MOST_DISTINCT = (0, 2, 3, 4, 5, 6)  # of these colors; few methods need no others
HIGHLIGHT = COLORS.index("#D55E00")
DPI = 150
MARKERS = "os^DvPX<>ph*"
# These methods keep the color and the marker at their position here, in every experiment.
COMMON_METHODS = [
    "lap",
    "nlap",
    "ll",
    "tcpa",
    "pca_knn",
    "lda_knn",
    "graph_tsvm",
    "lpp_knn",
    "knn",
    "auto",
]
THEME: dict[Any, Any] = {
    **dict.fromkeys(["font.size", "axes.labelsize", "axes.titlesize"], 9),
    **dict.fromkeys(["legend.fontsize", "xtick.labelsize", "ytick.labelsize"], 8),
    **dict.fromkeys(["text.color", "xtick.color", "ytick.color"], "0.15"),
    **dict.fromkeys(["axes.edgecolor", "axes.labelcolor"], "0.15"),
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titley": 1.0,  # or else each drawing searches for a free place
    "figure.autolayout": False,
    "font.family": "DejaVu Sans",
    "lines.linewidth": 1.2,
    "lines.markersize": 4.8,
    "pdf.fonttype": 42,  # TrueType, since many publishers refuse the default, Type 3
}


class Style(TypedDict):
    """Keyword arguments for Matplotlib's `plot` and `scatter`."""

    color: str
    marker: str
    markerfacecolor: NotRequired[str]
    linestyle: NotRequired[str]
    linewidth: NotRequired[float]
    zorder: NotRequired[float]


def method_styles(methods: Iterable[str], highlighted: Collection[str] = ()) -> dict[str, Style]:
    """A distinct style per method. It depends only on the name, unless two names collide.

    A highlighted method has the first pick, of a strong color, and a thick line above the others.
    """
    styles: dict[str, Style] = {}
    for method in sorted(methods, key=lambda m: (m not in highlighted, m not in COMMON_METHODS, m)):
        start = MOST_DISTINCT[crc32(method.encode()) % len(MOST_DISTINCT)]
        start = COMMON_METHODS.index(method) if method in COMMON_METHODS else start
        start = HIGHLIGHT if method in highlighted else start
        preferred = [COLORS[place] for place in (start, *MOST_DISTINCT)] + COLORS
        color = _least_used(preferred, 0, [style["color"] for style in styles.values()])
        # A marker that is in use with this same color is the last to be repeated.
        used = [
            s["marker"] for s in styles.values() for _ in range(99 if s["color"] == color else 1)
        ]
        styles[method] = Style(color=color, marker=_least_used(MARKERS, start, used))
        if method in highlighted:
            styles[method].update({"linewidth": 2.4, "zorder": 3})
    return styles


def _least_used(choices: Sequence[str], start: int, used: list[str]) -> str:
    return min([*choices[start:], *choices[:start]], key=used.count)


def use_theme() -> None:
    rcParams.update(THEME)


def add_legend(figure: Figure, entries: Mapping[str, Style], line: Literal["-", ""] = "-") -> None:
    """A legend below the panels. The figure grows to hold it."""
    styles: list[dict[str, Any]] = [{"linestyle": line, **style} for style in entries.values()]
    handles = [Line2D([], [], **style) for style in styles]
    widths = [0.5 + 0.066 * len(as_plain(name)) for name in entries]  # in inches
    figure.set_figwidth(max(figure.get_figwidth(), *widths))
    rows = next(
        rows
        for rows in range(1, len(widths) + 1)
        if sum(max(widths[i : i + rows]) for i in range(0, len(widths), rows))
        <= figure.get_figwidth()
    )
    figure.set_figheight(figure.get_figheight() + 0.15 + 0.18 * rows)
    legend = figure.legend(
        handles,
        list(map(as_matplotlib, entries)),
        loc="outside lower center",
        ncols=-(-len(widths) // rows),
        frameon=False,
        columnspacing=1.2,
        handletextpad=0.5,
    )
    for text, style in zip(legend.get_texts(), entries.values(), strict=True):
        if "linewidth" in style:  # which only a highlighted method has
            text.set_fontweight("bold")


def save(figure: Figure, path: Path) -> None:
    undated: dict[str, Any] = {"metadata": {"CreationDate": None}} if path.suffix == ".pdf" else {}
    figure.set_dpi(DPI)
    if layout := figure.get_layout_engine():
        layout.execute(figure)
        unclutter(figure)
        figure.set_layout_engine(None)  # with any engine, each format would be drawn twice
    # Drawn in memory, so that a full disk is an ordinary error and not one inside Matplotlib.
    drawn = BytesIO()
    figure.savefig(drawn, format=path.suffix[1:].lower(), dpi=DPI, **undated)
    with replacing(path) as scratch:
        scratch.write_bytes(drawn.getbuffer())

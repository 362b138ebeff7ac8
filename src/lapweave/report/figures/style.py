"""The style that all figures share.

The colors suit color-blind readers, and each method also has a marker of its own.
"""

from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any, Literal, TypedDict
from zlib import crc32

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from lapweave._utils.files import replacing
from lapweave.selection.metrics import METRIC_NAMES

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
    **dict.fromkeys(["font.size", "axes.labelsize", "axes.titlesize"], 9.6),
    **dict.fromkeys(["legend.fontsize", "xtick.labelsize", "ytick.labelsize"], 8.8),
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


def method_styles(methods: Iterable[str]) -> dict[str, Style]:
    """A distinct style per method. It depends only on the name, unless two names collide."""
    styles: dict[str, Style] = {}
    for method in sorted(methods, key=lambda name: (name not in COMMON_METHODS, name)):
        hashed = crc32(method.encode()) % len(COLORS)
        start = COMMON_METHODS.index(method) if method in COMMON_METHODS else hashed
        color = _least_used(COLORS, start, [style["color"] for style in styles.values()])
        # A marker that is in use with this same color is the last to be repeated.
        used = [
            s["marker"] for s in styles.values() for _ in range(99 if s["color"] == color else 1)
        ]
        styles[method] = Style(color=color, marker=_least_used(MARKERS, start, used))
    return styles


def _least_used(choices: Sequence[str], start: int, used: list[str]) -> str:
    return min([*choices[start:], *choices[:start]], key=used.count)


def use_theme() -> None:
    rcParams.update(THEME)


def literal(text: str) -> str:
    """Escape text so that Matplotlib does not typeset it as mathematics."""
    return text.replace("$", r"\$")


def percent(share: float, position: float) -> str:
    return f"{round(100 * share, 6):g}%"


def metric_name(metric: str) -> str:
    name = f"AP of {metric[3:]}" if metric.startswith("ap:") else METRIC_NAMES.get(metric, metric)
    return literal(name)


def panels(
    count: int, columns: int | None = None, size: tuple[float, float] = (3.3, 2.7)
) -> tuple[Figure, list[Axes]]:
    columns = columns or (2 if count == 4 else min(count, 3 if count <= 9 else 4))
    rows = -(-count // columns)
    figure = Figure((max(size[0] * columns, 4.5), size[1] * rows + 0.4), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def add_legend(figure: Figure, entries: dict[str, Style], line: Literal["-", ""] = "-") -> None:
    handles = [Line2D([], [], linestyle=line, **style) for style in entries.values()]
    width = 0.7 + 0.075 * max(map(len, entries))
    columns = max(1, min(len(entries), int(figure.get_figwidth() / width)))
    figure.set_figheight(figure.get_figheight() + 0.2 * (-(-len(entries) // columns) - 1))
    labels = list(map(literal, entries))
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False)


def save(figure: Figure, path: Path) -> None:
    undated: dict[str, Any] = {"metadata": {"CreationDate": None}} if path.suffix == ".pdf" else {}
    figure.set_dpi(DPI)
    if layout := figure.get_layout_engine():
        layout.execute(figure)
        figure.set_layout_engine(None)  # with any engine, each format would be drawn twice
    # Drawn in memory, so that a full disk is an ordinary error and not one inside Matplotlib.
    drawn = BytesIO()
    figure.savefig(drawn, format=path.suffix[1:].lower(), dpi=DPI, **undated)
    with replacing(path) as scratch:
        scratch.write_bytes(drawn.getbuffer())

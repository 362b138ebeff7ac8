"""One look for all figures. Colors are safe for color-blind readers, and markers repeat them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from zlib import crc32

import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from lapweave._utils.files import replacing
from lapweave.report.results import METRIC_NAMES

# Okabe and Ito's colors, less the yellow that fades on white, then three of Paul Tol's.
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
MARKERS = "os^DvPX<>ph*"
FAMILIAR = [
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


@dataclass(frozen=True)
class Look:
    color: str
    marker: str


def looks_of(methods: Iterable[str]) -> dict[str, Look]:
    """A method's look follows from its name, unless another of the experiment has taken it."""
    looks: dict[str, Look] = {}
    for method in sorted(methods, key=lambda name: (name not in FAMILIAR, name)):
        wish = (
            FAMILIAR.index(method) if method in FAMILIAR else crc32(method.encode()) % len(COLORS)
        )
        color = _least_used(COLORS, wish, [look.color for look in looks.values()])
        used = [
            look.marker for look in looks.values() for _ in range(99 if look.color == color else 1)
        ]
        looks[method] = Look(color, _least_used(MARKERS, wish, used))
    return looks


def _least_used(choices: Sequence[str], wish: int, used: list[str]) -> str:
    return min([*choices[wish:], *choices[:wish]], key=used.count)


def use_theme() -> None:
    sns.set_theme(
        "paper",
        "ticks",
        font="DejaVu Sans",
        rc={"pdf.fonttype": 42, "axes.spines.top": False, "axes.spines.right": False},
    )


def literal(text: str) -> str:
    """Keep Matplotlib from reading users' text as mathematics."""
    return text.replace("$", r"\$")


def percent(share: float, position: float) -> str:
    return f"{round(100 * share, 6):g}%"


def metric_name(metric: str) -> str:
    return literal(
        METRIC_NAMES.get(metric, f"AP of {metric[3:]}" if metric.startswith("ap:") else metric)
    )


def panels(
    count: int, columns: int | None = None, size: tuple[float, float] = (3.3, 2.7)
) -> tuple[Figure, list[Axes]]:
    columns = columns or (2 if count == 4 else min(count, 3 if count <= 9 else 4))
    rows = -(-count // columns)
    figure = Figure((max(size[0] * columns, 4.5), size[1] * rows + 0.4), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def add_legend(figure: Figure, entries: dict[str, Look], line: Literal["-", ""] = "-") -> None:
    handles = [
        Line2D([], [], color=look.color, marker=look.marker, linestyle=line)
        for look in entries.values()
    ]
    width = 0.7 + 0.075 * max(map(len, entries))
    columns = max(1, min(len(entries), int(figure.get_figwidth() / width)))
    figure.set_figheight(figure.get_figheight() + 0.2 * (-(-len(entries) // columns) - 1))
    figure.legend(
        handles,
        list(map(literal, entries)),
        loc="outside lower center",
        ncols=columns,
        frameon=False,
    )


def save(figure: Figure, path: Path) -> None:
    undated: dict[str, Any] = {"metadata": {"CreationDate": None}} if path.suffix == ".pdf" else {}
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=150, **undated)
    figure.set_layout_engine("none")  # a second format can keep this layout

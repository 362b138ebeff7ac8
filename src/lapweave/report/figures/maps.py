"""Scatter plots of the points in two dimensions, colored by class."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lapweave._utils.errors import InputError
from lapweave.numerics.arrays import Array, Features, Labels, dense
from lapweave.report.figures.style import COLORS, MARKERS, Style, add_legend

CLASS_COLORS = [COLORS[i] for i in (0, 5, 2, 4, 1, 3, 6, 7, 8, 9)]
UNREACHED = Style(color="0.7", marker="o")
MAX_LEGEND = 40


def plane(X: Features | None) -> Array:
    """The features themselves if there are at most two, and else two principal components."""
    if X is None:
        raise InputError("a figure of points needs features, and the data is only a graph")
    if min(X.shape) <= 2:
        return np.column_stack([dense(X[:, :2]), np.zeros(X.shape[0])])[:, :2]
    from sklearn.decomposition import PCA

    return PCA(2, random_state=0).fit_transform(X)


def _class_style(code: int) -> Style:
    """Each time the colors run out, the marker changes."""
    cycle, place = divmod(code, len(CLASS_COLORS))
    style = Style(color=CLASS_COLORS[place], marker=MARKERS[cycle % len(MARKERS)])
    return UNREACHED if code < 0 else style


def scatter_classes(ax: Axes, XY: Array, y: Labels, size: float = 2) -> None:
    for code in np.unique(y):
        style = _class_style(int(code))
        ax.scatter(XY[y == code, 0], XY[y == code, 1], size, lw=0, rasterized=True, **style)
    ax.set(xticks=[], yticks=[], box_aspect=1)
    ax.spines[:].set_visible(False)


def class_legend(figure: Figure, classes: list[str], unreached: bool) -> None:
    if len(classes) <= MAX_LEGEND:
        entries = {name: _class_style(code) for code, name in enumerate(classes)}
        add_legend(figure, entries | ({"unreached": UNREACHED} if unreached else {}), line="")

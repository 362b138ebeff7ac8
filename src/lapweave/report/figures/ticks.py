"""Ticks at the values of a sweep, and at the names of methods."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from lapweave.config.formatting import as_position
from lapweave.numerics.arrays import Array
from lapweave.report.figures.figure_data import FigureData
from lapweave.report.typesetting import as_matplotlib, as_plain

CROWDED = 0.06  # two ticks that are closer than this share of the axis
MAX_TICKS = 50  # beyond which Matplotlib places them
CHARACTER_WIDTH = 0.08  # in inches


def mark_values(ax: Axes, data: FigureData, axis: str, values: list[str]) -> Array:
    """Lay the values out along the x axis, by their size if they are numbers; return where."""
    x = np.array([as_position(value) for value in values], float)
    units = {value.endswith("%") for value, place in zip(values, x, strict=True) if place}
    are_numbers = np.isfinite(x).all() and len(units) <= 1 and len(set(x)) == len(x)
    # A logarithmic axis has no place for zero, so such values are spaced evenly, as words are.
    is_even = not are_numbers or (x[0] == 0 and _suits_logarithms(x[1:], zero_too=True))
    if is_even:
        x = np.arange(len(values))
    elif _suits_logarithms(x):
        ax.set_xscale("log")
        ax.xaxis.set_minor_locator(NullLocator())
    label, names = axis_texts(data, axis, values)
    ax.set_xlabel(label)
    if is_even or len(values) <= MAX_TICKS:
        ax.set_xticks(x, names, **slant(ax, data, values))
    return x


def _suits_logarithms(x: Array, zero_too: bool = False) -> bool:
    """Whether sorted values crowd together on a linear axis, and far less on a logarithmic one."""
    if len(x) < 2 or x[0] <= 0:
        return False
    linear = _smallest_gap(np.r_[0, x] if zero_too else x)
    return bool(linear < CROWDED and _smallest_gap(np.log(x)) > 2 * linear)


def _smallest_gap(x: Array) -> float:
    return np.diff(x).min() / np.ptp(x)


def axis_texts(data: FigureData, axis: str, values: list[str]) -> tuple[str, list[str]]:
    """An axis's label and those of its ticks. A percent sign that all have moves to the former."""
    label, names = data.display.axis(axis, values), list(data.display.values(values).values())
    if {name.endswith("%") for name in names if name != "0"} == {True}:
        label, names = f"{label} (%)", [name.removesuffix("%") for name in names]
    return as_matplotlib(label), list(map(as_matplotlib, names))


def slant(ax: Axes, data: FigureData, values: list[str]) -> dict[str, Any]:
    """Keywords that turn the labels of ticks, if they are words that may not fit side by side.

    Numbers stay level, since a reader can do without some of them.
    """
    longest = max(len(as_plain(name)) for name in data.display.values(values).values())
    room = 0.8 * ax.bbox.width / ax.figure.dpi
    if None not in map(as_position, values) or longest * len(values) * CHARACTER_WIDTH < room:
        return {}
    return {"rotation": 30, "ha": "right", "rotation_mode": "anchor"}


def name_methods(ax: Axes, data: FigureData, methods: list[str]) -> None:
    """Put the methods' names at 0, 1, 2 and so on along the y axis."""
    ax.set_yticks(range(len(methods)), [as_matplotlib(data.label(method)) for method in methods])
    for label, method in zip(ax.get_yticklabels(), methods, strict=True):
        if data.display.is_highlighted(method):  # colored too, since a formula cannot be bold
            label.set(fontweight="bold", color=data.styles[method]["color"])

"""A metric along an axis of the sweep, with a line and a confidence band per method."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lapweave.config.formatting import ROUND
from lapweave.numerics.arrays import Array
from lapweave.report.active import labels_spent
from lapweave.report.figures.figure_data import FigureData, Part
from lapweave.report.figures.panels import panel_rows
from lapweave.report.figures.style import Style, add_legend
from lapweave.report.figures.ticks import mark_values
from lapweave.report.results import on_shared_splits, ordered


def curves(data: FigureData) -> Figure:
    """A panel per dataset, amount of labels (unless that is the axis) and metric."""
    metrics = [f"ap:{name}" for name in data.spec.classes or []] or [data.metric]
    shown = [(part, m) for part in data.by_amount() for m in metrics if m in data.rows]
    figure, axes = panel_rows([part.dataset for part, _ in shown] or [""])
    for ax, (part, metric) in zip(axes, shown, strict=False):
        _draw(ax, data, part, metric)
    add_legend(figure, {data.label(method): _line(data, method) for method in data.methods})
    return figure


def _line(data: FigureData, method: str) -> Style:
    """Markers are hollow, so that equal curves all show. A method without the axis is dashed."""
    style = data.styles[method].copy()
    if not data.display.is_highlighted(method):
        style["markerfacecolor"] = "none"
        style["marker"] = {"X": "x", "P": "+"}.get(style["marker"], style["marker"])
    if method not in data.swept:
        style["linestyle"] = "--"
    return style


def _draw(ax: Axes, data: FigureData, part: Part, metric: str) -> None:
    values = ordered(part.rows["value"])
    if data.axis == ROUND:
        spent = labels_spent(data.results)
        x = mark_values(ax, data, "n_labeled", [spent[part.dataset, value] for value in values])
    else:
        x = mark_values(ax, data, data.axis, values)
    shown, bands = on_shared_splits(part.rows), {}
    for method in data.methods:
        own = shown[shown["method"] == method]
        samples = own.pivot(index=["labeled", "repeat"], columns="value", values=metric)
        found = data.interval(samples.reindex(columns=values).to_numpy(float), part.dataset, metric)
        if not np.isnan(found.mean).all():
            ax.plot(x, found.mean, ms=4.8 if len(x) <= 25 else 3, mew=0.9, **_line(data, method))
            bands[method] = found.low, found.high
    opacity = _opacity(np.reshape(list(bands.values()), (-1, 2, len(x))))
    for method, band in bands.items():
        ax.fill_between(x, *band, color=data.styles[method]["color"], linewidth=0, alpha=opacity)
    ax.set(title=part.title, ylabel=data.metric_label(metric))
    ax.ticklabel_format(axis="y", useOffset=False)
    ax.grid(axis="y", color="0.92")


def _opacity(bands: Array) -> float:
    """The more the bands lie on each other the fainter they are, or they would hide the lines."""
    low, high = bands[:, 0], bands[:, 1]
    middle = (low + high)[:, None] / 2
    layers = np.sum((low < middle) & (middle < high), axis=1)  # at the middle of each band
    return min(0.18, 0.3 / np.mean(layers[layers > 0])) if layers.any() else 0.18

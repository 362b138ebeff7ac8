"""A joint sweep of two options, as a grid of colored means."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from lapweave.config.formatting import joint_parts
from lapweave.report.figures.figure_data import FigureData
from lapweave.report.figures.panels import panel_rows
from lapweave.report.figures.ticks import axis_texts, slant
from lapweave.report.marking import printed
from lapweave.report.results import on_shared_splits, ordered
from lapweave.report.typesetting import as_matplotlib

MAX_SIDE = 12  # of a grid whose cells show their numbers


def heatmap(data: FigureData) -> Figure:
    """A panel per dataset and method. A dataset's panels share a color scale, darkest at best."""
    # A method with neither option would be one color all over.
    methods = [m for m in data.methods if m in data.swept or data.spec.methods] or data.methods
    shown = [
        (part, method, _means(data, part.rows, method))
        for part in data.by_amount()
        for method in methods
        if (part.rows["method"] == method).any()
    ]
    height, width = np.max([means.shape for *_, means in shown], axis=0).clip(max=MAX_SIDE)
    width = max(2.3, 1.4 + 0.42 * width)
    figure, axes = panel_rows([part.dataset for part, *_ in shown], width, 1.1 + 0.3 * height)
    palette = "Blues" if data.results.describe(data.metric).higher_is_better else "Blues_r"
    for dataset in data.datasets:
        own = [(ax, *p) for ax, p in zip(axes, shown, strict=True) if p[0].dataset == dataset]
        if not own:
            continue
        colors = ScalarMappable(Normalize(), palette)
        every = np.concatenate([means.to_numpy().ravel() for *_, means in own])
        colors.set_array(np.ma.masked_invalid(data.scale * every))
        figure.colorbar(colors, ax=[ax for ax, *_ in own], label=data.metric_label(), pad=0.03)
        on = "\n" if len(own) > 1 else " on "  # a row of several panels has no room for long titles
        for ax, part, method, means in own:
            _draw(ax, data, means, colors)
            ax.set_title(f"{as_matplotlib(data.label(method))}{on}{part.title}")
    return figure


def _means(data: FigureData, rows: pd.DataFrame, method: str) -> pd.DataFrame:
    """A row for each value of the axis's first option, and a column for each of the second."""
    first, second = map(ordered, zip(*map(joint_parts, rows["value"].unique()), strict=True))
    shown = on_shared_splits(rows)
    table = pd.DataFrame(np.nan, first, second)
    for value, mean in (
        shown[shown["method"] == method].groupby("value")[data.metric].mean().items()
    ):
        table.loc[tuple(joint_parts(value))] = mean
    return table


def _draw(ax: Axes, data: FigureData, means: pd.DataFrame, colors: ScalarMappable) -> None:
    metric, grid = data.results.describe(data.metric), means.to_numpy()
    low, high = colors.get_clim()
    ax.imshow(metric.scale * grid, colors.cmap, vmin=low, vmax=high, aspect="auto", origin="lower")
    vertical, horizontal = joint_parts(data.axis)
    label, names = axis_texts(data, vertical, list(means.index))
    step = -(-len(names) // (2 * MAX_SIDE))
    ax.set_yticks(range(0, len(names), step), names[::step])
    ax.set_ylabel(label)
    label, names = axis_texts(data, horizontal, list(means.columns))
    ax.set_xticks(range(len(names)), names, **slant(ax, data, list(means.columns)))
    ax.set_xlabel(label)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)

    best = printed(metric.sign * (metric.sign * means).max(axis=None), metric)
    for (row, column), mean in np.ndenumerate(grid):
        text = "–" if np.isnan(mean) else printed(mean, metric)
        is_dark = not np.isnan(mean) and sum(colors.to_rgba(metric.scale * mean)[:3]) < 1.6
        ink = "white" if is_dark else "black"
        if max(grid.shape) <= MAX_SIDE:
            weight = "bold" if text == best else "normal"
            ax.text(column, row, text, ha="center", va="center", size=7.5, c=ink, weight=weight)
        elif text == best:
            ax.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, color=ink))

"""The critical-difference diagram (Demšar 2006; see `statistics.critical_difference`)."""

import numpy as np
from matplotlib.figure import Figure

from lapweave.report.comparisons import mean_ranks
from lapweave.report.excerpts import excerpt
from lapweave.report.figures.figure_data import FigureData
from lapweave.report.figures.panels import panels
from lapweave.report.figures.ticks import name_methods


def ranks(data: FigureData) -> Figure:
    """Mean ranks over datasets. A bar joins methods that do not differ by Nemenyi's test."""
    table = mean_ranks(excerpt(data.results, data.rows, data.metric), data.rows)
    figure, (ax,) = panels(1, size=(6.5, 1.2 + 0.2 * len(table)))
    if table.empty:
        return figure
    rank = table["mean_rank"].to_numpy()
    difference = table["critical_difference"].iloc[0]
    for place, method in enumerate(table.index):
        ax.plot(rank[place], place, linestyle="", **data.styles[method])
    # From each method, a bar runs to the last one within reach, unless an earlier bar covers it.
    last = np.searchsorted(rank, rank + np.nan_to_num(difference), side="right") - 1
    bars = [[first, end] for first, end in enumerate(last) if end > max(first, *last[:first], 0)]
    for number, ends in enumerate(bars):
        height = len(table) + 0.5 * number
        ax.plot(rank[ends], [height, height], color="0.4", linewidth=2.5)
        ax.vlines(rank[ends], ends, height, color="0.8", linewidth=0.6, zorder=1)
    name_methods(ax, data, list(table.index))
    ax.set_xlabel("mean rank (1 is best)")
    ax.set(xlim=(0.7, len(table) + 0.3), ylim=(len(table) + 0.5 * len(bars), -1))
    title = f"{table['datasets'].iloc[0]} datasets"
    if difference > 0:
        title += f"; bars join ranks within the critical difference, {difference:.2f}"
    ax.set_title(title, fontsize=8)
    ax.grid(axis="y", color="0.92")
    figure.set_figheight(figure.get_figheight() + 0.1 * len(bars))
    return figure

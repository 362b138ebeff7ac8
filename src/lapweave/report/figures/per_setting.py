"""Figures with a panel per setting: box plots, average precision by class, ensemble weights."""

from itertools import chain

import numpy as np
from matplotlib.figure import Figure

from lapweave.report.figures.figure_data import FigureData
from lapweave.report.figures.panels import panel_rows
from lapweave.report.figures.style import add_legend
from lapweave.report.figures.ticks import name_methods
from lapweave.report.results import on_shared_splits
from lapweave.report.typesetting import as_matplotlib, as_plain


def box(data: FigureData) -> Figure:
    parts, methods = list(data.by_setting()), data.methods
    figure, axes = panel_rows([part.dataset for part in parts], height=0.9 + 0.21 * len(methods))
    longest = max(len(as_plain(name)) for name in data.legend())
    figure.set_figwidth(figure.get_figwidth() + 0.06 * longest)
    for ax, (_, title, rows) in zip(axes, parts, strict=True):
        shown = on_shared_splits(rows)
        for place, method in enumerate(methods):
            scores = data.scale * shown.loc[shown["method"] == method, data.metric].dropna()
            style = data.styles[method]
            lines = ax.boxplot(
                scores, positions=[place], widths=0.65, orientation="horizontal", showfliers=False
            )
            for line in chain(*lines.values()):
                line.set_color(style["color"])
            ax.plot(scores, np.full(len(scores), place), ls="", markersize=3, alpha=0.6, **style)
        name_methods(ax, data, methods)
        ax.tick_params(labelleft=ax.get_subplotspec().is_first_col())  # type: ignore[union-attr]
        ax.set(title=title, xlabel=data.metric_label(), ylim=(len(methods) - 0.5, -0.5))
        ax.locator_params(axis="x", nbins=4)
    return figure


def class_ap(data: FigureData) -> Figure:
    return _dots(data, "ap:", "AP (%)")


def weights(data: FigureData) -> Figure:
    return _dots(data, "weight:", "learned weight (%)")


def _dots(data: FigureData, prefix: str, quantity: str) -> Figure:
    """The means of the columns that start with `prefix`, a row of dots for each."""
    parts = list(data.by_setting())
    columns = [name for name in data.rows.dropna(axis=1, how="all") if name.startswith(prefix)]
    figure, axes = panel_rows([part.dataset for part in parts], 3.4, 1.1 + 0.17 * len(columns))
    for ax, (_, title, rows) in zip(axes, parts, strict=True):
        means = on_shared_splits(rows).groupby("method")[columns].mean().dropna(axis=1, how="all")
        for method, row in means.iterrows():
            ax.plot(100 * row.to_numpy(), range(len(row)), ls="", **data.styles[method])
        names = [as_matplotlib(name.removeprefix(prefix)) for name in means]
        ax.set_yticks(range(len(names)), names)
        ax.set(title=title, xlabel=quantity, ylim=(means.shape[1], -1))
        ax.grid(axis="y", color="0.92")
    add_legend(figure, data.legend(), line="")
    return figure

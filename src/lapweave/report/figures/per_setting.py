"""Figures with a panel per setting: box plots, average precision by class, ensemble weights."""

from itertools import chain

import numpy as np
from matplotlib.figure import Figure

from lapweave.report.figures.figure_data import FigureData
from lapweave.report.figures.style import add_legend, literal, metric_name, panels, percent
from lapweave.report.results import on_shared_splits


def box(data: FigureData) -> Figure:
    conditions = list(data.conditions())
    methods = data.methods
    columns = min(len(conditions), 4)
    figure, axes = panels(len(conditions), columns, (3.0, 1.1 + 0.24 * len(methods)))
    figure.set_figwidth(figure.get_figwidth() + 0.07 * max(map(len, data.legend())))
    for number, (ax, (title, rows)) in enumerate(zip(axes, conditions, strict=True)):
        shown = on_shared_splits(rows)
        for place, method in enumerate(methods):
            scores = shown.loc[shown["method"] == method, data.metric].dropna()
            style = data.styles[method]
            lines = ax.boxplot(
                scores, positions=[place], widths=0.65, orientation="horizontal", showfliers=False
            )
            for line in chain(*lines.values()):
                line.set_color(style["color"])
            ax.plot(scores, np.full(len(scores), place), ls="", markersize=3, alpha=0.6, **style)
        names = [literal(name) if number % columns == 0 else "" for name in data.legend()]
        ax.set_yticks(range(len(methods)), names)
        ax.set(title=title, xlabel=metric_name(data.metric), ylim=(len(methods) - 0.5, -0.5))
        ax.locator_params(axis="x", nbins=4)
        ax.xaxis.set_major_formatter(percent)
    return figure


def class_ap(data: FigureData) -> Figure:
    return _dots(data, "ap:", "AP")


def weights(data: FigureData) -> Figure:
    return _dots(data, "weight:", "learned weight")


def _dots(data: FigureData, prefix: str, quantity: str) -> Figure:
    """The means of the columns that start with `prefix`, a row of dots for each."""
    conditions = list(data.conditions())
    columns = [name for name in data.rows.dropna(axis=1, how="all") if name.startswith(prefix)]
    figure, axes = panels(len(conditions), size=(4.0, 1.3 + 0.19 * len(columns)))
    for ax, (title, rows) in zip(axes, conditions, strict=True):
        means = on_shared_splits(rows).groupby("method")[columns].mean().dropna(axis=1, how="all")
        for method, row in means.iterrows():
            ax.plot(row.to_numpy(), range(len(row)), ls="", **data.styles[method])
        ax.set_yticks(range(means.shape[1]), [literal(name.removeprefix(prefix)) for name in means])
        ax.set(title=title, xlabel=quantity, ylim=(means.shape[1], -1))
        ax.xaxis.set_major_formatter(percent)
        ax.grid(axis="y", color="0.92")
    add_legend(figure, data.legend(), line="")
    return figure

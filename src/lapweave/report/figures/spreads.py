"""Figures of one setting at a time: box plots, AP by class, and an ensemble's weights."""

from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.figure import Figure

from lapweave.report.figures.style import add_legend, literal, metric_name, panels, percent
from lapweave.report.figures.subject import Subject
from lapweave.report.results import comparable


def box(subject: Subject) -> Figure:
    conditions, methods = list(subject.conditions()), subject.listed("method")
    columns = min(len(conditions), 4)
    figure, axes = panels(len(conditions), columns, (3.0, 1.1 + 0.24 * len(methods)))
    figure.set_figwidth(figure.get_figwidth() + 0.07 * max(map(len, subject.legend())))
    for number, (ax, (title, rows)) in enumerate(zip(axes, conditions, strict=True)):
        shown = comparable(rows)
        for place, method in enumerate(methods):
            scores = shown.loc[shown["method"] == method, subject.metric].dropna()
            look = subject.looks[method]
            line: dict[str, Any] = {"color": look.color}
            parts: dict[str, Any] = dict.fromkeys(
                ["boxprops", "whiskerprops", "capprops", "medianprops"], line
            )
            ax.boxplot(
                scores,
                positions=[place],
                widths=0.65,
                orientation="horizontal",
                showfliers=False,
                **parts,
            )
            ax.plot(
                scores, np.full(len(scores), place), look.marker, markersize=3, alpha=0.6, **line
            )
        names = [literal(name) if number % columns == 0 else "" for name in subject.legend()]
        ax.set_yticks(range(len(methods)), names)
        ax.set(title=title, xlabel=metric_name(subject.metric), ylim=(len(methods) - 0.5, -0.5))
        ax.locator_params(axis="x", nbins=4)
        ax.xaxis.set_major_formatter(percent)
    return figure


def class_ap(subject: Subject) -> Figure:
    return _dots(subject, "ap:", "AP")


def weights(subject: Subject) -> Figure:
    return _dots(subject, "weight:", "learned weight")


def _dots(subject: Subject, prefix: str, quantity: str) -> Figure:
    """The means of the columns that start with `prefix`, a row of dots for each."""
    conditions = list(subject.conditions())
    columns = [name for name in subject.rows.dropna(axis=1, how="all") if name.startswith(prefix)]
    figure, axes = panels(len(conditions), size=(4.0, 1.3 + 0.19 * len(columns)))
    for ax, (title, rows) in zip(axes, conditions, strict=True):
        means = comparable(rows).groupby("method")[columns].mean().dropna(axis=1, how="all")
        for method in means.index:
            look = subject.looks[method]
            sns.scatterplot(
                x=means.loc[method].to_numpy(),
                y=range(means.shape[1]),
                color=look.color,
                marker=look.marker,
                ax=ax,
            )
        ax.set_yticks(range(means.shape[1]), [literal(name.removeprefix(prefix)) for name in means])
        ax.set(title=title, xlabel=quantity, ylim=(means.shape[1], -1))
        ax.xaxis.set_major_formatter(percent)
        ax.grid(axis="y", color="0.92")
    add_legend(figure, subject.legend(), line="")
    return figure

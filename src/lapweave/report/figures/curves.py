"""A metric along an axis of the sweep, with a line and a confidence band per method."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from lapweave.config.formatting import as_position
from lapweave.report.figures.figure_data import FigureData
from lapweave.report.figures.style import add_legend, literal, metric_name, panels, percent
from lapweave.report.results import on_shared_splits, ordered
from lapweave.report.statistics import estimate
from lapweave.selection.metrics import METRIC_NAMES


def curves(data: FigureData) -> Figure:
    """A panel per dataset, amount of labels (unless that is the axis) and metric."""
    metrics = [f"ap:{name}" for name in data.spec.classes or []] or [data.metric]
    parts = []
    for dataset in data.datasets:
        rows = data.rows[data.rows["dataset"] == dataset]
        if data.axis == "labeled" or rows["labeled"].nunique() == 1:
            parts.append((dataset, dataset, rows))
            continue
        for amount in ordered(rows["labeled"]):
            parts.append((dataset, f"{dataset}, {amount} labeled", rows[rows["labeled"] == amount]))
    shown = [(metric, *part) for part in parts for metric in metrics if metric in data.rows]
    figure, axes = panels(max(len(shown), 1))
    for ax, (metric, dataset, title, rows) in zip(axes, shown, strict=False):
        _draw(ax, data, rows, metric, data.results.distinct(dataset))
        ax.set(title=literal(title), ylabel=metric_name(metric))
    add_legend(figure, data.legend())
    return figure


def _draw(ax: Axes, data: FigureData, rows: pd.DataFrame, metric: str, distinct: float) -> None:
    values = ordered(rows["value"])
    places = np.array([as_position(value) for value in values], float)
    numeric = np.isfinite(places).all() and len({value.endswith("%") for value in values}) == 1
    x = places if numeric else np.arange(len(values))
    is_share = metric in METRIC_NAMES or metric.startswith("ap:") or metric == "validation"

    # With held-out points the bands are wide, and several at full opacity would hide the lines.
    alpha = 0.2
    shown = on_shared_splits(rows)
    for method in data.methods:
        style = data.styles[method]
        own = shown[shown["method"] == method]
        samples = own.pivot(index=["labeled", "repeat"], columns="value", values=metric)
        found = estimate(samples.reindex(columns=values).to_numpy(float), distinct=distinct)
        if np.isnan(found.mean).all():
            continue
        ax.plot(x, found.mean, ms=4.5, mew=0.4, mec="white", **style)
        low, high = np.clip([found.low, found.high], 0, 1 if is_share else None)
        ax.fill_between(x, low, high, color=style["color"], linewidth=0, alpha=alpha)
    if not numeric:
        ax.set_xticks(range(len(values)), [literal(value or "default") for value in values])
    elif 0 < 50 * places.min() < places.max() and np.median(places) < places.max() / 5:
        ax.set_xscale("log")
    elif (places % 1 == 0).all():
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    if is_share:
        ax.yaxis.set_major_formatter(percent)
    unit = " (%)" if numeric and values[0].endswith("%") else ""
    per_class = data.axis == "labeled" and data.results.experiment.splits in ("random", "group")
    ax.set_xlabel("labels per class" if per_class and not unit else literal(data.axis + unit))
    ax.grid(axis="y", color="0.92")

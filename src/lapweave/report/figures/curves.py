"""A metric along an axis of the sweep, with a line and a confidence band per method."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lapweave.config.formatting import ROUND
from lapweave.report.figures.figure_data import FigureData, Part
from lapweave.report.figures.panels import panel_rows
from lapweave.report.figures.style import add_legend
from lapweave.report.figures.ticks import mark_values
from lapweave.report.results import on_shared_splits, ordered
from lapweave.report.statistics import estimate


def curves(data: FigureData) -> Figure:
    """A panel per dataset, amount of labels (unless that is the axis) and metric."""
    metrics = [f"ap:{name}" for name in data.spec.classes or []] or [data.metric]
    shown = [(part, m) for part in data.by_amount() for m in metrics if m in data.rows]
    figure, axes = panel_rows([part.dataset for part, _ in shown] or [""])
    for ax, (part, metric) in zip(axes, shown, strict=False):
        _draw(ax, data, part, metric)
    add_legend(figure, data.legend())
    return figure


def _draw(ax: Axes, data: FigureData, part: Part, metric: str) -> None:
    values = ordered(part.rows["value"])
    if data.axis == ROUND:
        spent = part.rows.groupby("value")["n_labeled"].mean()[values]
        x = mark_values(
            ax, data, "labels spent", [f"{n:.4g}" if n % 1 else f"{n:.0f}" for n in spent]
        )
    else:
        x = mark_values(ax, data, data.axis, values)
    description = data.results.describe(metric)
    shown = on_shared_splits(part.rows)
    opacity = min(0.18, 0.8 / len(data.methods))  # or else many bands would hide the lines
    for method in data.methods:
        style = data.styles[method]
        own = shown[shown["method"] == method]
        samples = own.pivot(index=["labeled", "repeat"], columns="value", values=metric)
        samples = description.scale * samples.reindex(columns=values).to_numpy(float)
        found = estimate(samples, distinct=data.results.distinct(part.dataset))
        if np.isnan(found.mean).all():
            continue
        ax.plot(x, found.mean, ms=4 if len(x) <= 25 else 2.5, **style)
        floor = 0 if np.nanmin(samples) >= 0 else -np.inf
        low, high = np.clip([found.low, found.high], floor, 100 if description.is_share else np.inf)
        ax.fill_between(x, low, high, color=style["color"], linewidth=0, alpha=opacity)
    ax.set(title=part.title, ylabel=data.metric_label(metric))
    ax.ticklabel_format(axis="y", useOffset=False)
    ax.grid(axis="y", color="0.92")

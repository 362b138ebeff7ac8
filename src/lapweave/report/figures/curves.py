"""A metric along an axis, with a confidence band per method."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from lapweave.experiment.text import as_position
from lapweave.report.figures.style import add_legend, literal, metric_name, panels, percent
from lapweave.report.figures.subject import Subject
from lapweave.report.results import METRIC_NAMES, ordered
from lapweave.report.statistics import estimate


def curves(subject: Subject) -> Figure:
    metrics = [f"ap:{name}" for name in subject.spec.get("classes", [])] or [subject.metric]
    parts = []
    for dataset, rows in subject.datasets():
        amounts = [] if subject.axis == "labeled" else ordered(rows["labeled"])
        by_labels = {f"{dataset}, {a} labeled": rows[rows["labeled"] == a] for a in amounts}
        parts += [
            (dataset, *part)
            for part in (by_labels if len(amounts) > 1 else {dataset: rows}).items()
        ]
    shown = [(metric, *part) for part in parts for metric in metrics if metric in part[2]]
    figure, axes = panels(max(len(shown), 1))
    for ax, (metric, dataset, title, rows) in zip(axes, shown, strict=False):
        _draw(ax, subject, rows, metric, subject.results.overlap(dataset))
        ax.set(title=literal(title), ylabel=metric_name(metric))
    add_legend(figure, subject.legend())
    return figure


def _draw(ax: Axes, subject: Subject, rows: pd.DataFrame, metric: str, overlap: float) -> None:
    values = ordered(rows["value"])
    places = np.array([as_position(value) for value in values], float)
    numeric = np.isfinite(places).all() and len({value.endswith("%") for value in values}) == 1
    x = rows["value"].map(dict(zip(values, places if numeric else range(len(values)), strict=True)))
    is_share = metric in METRIC_NAMES or metric.startswith("ap:") or metric == "validation"

    def band(samples: pd.Series) -> tuple[float, float]:
        found = estimate(samples.to_numpy(), overlap)
        return tuple(np.clip([found.low, found.high], 0, 1 if is_share else None))

    # Bands that allow for overlap are wide, and several at full strength would hide the lines.
    methods = subject.listed("method")
    shade = {"linewidth": 0, "alpha": 0.2 / (len(methods) if overlap else 1)}
    for method in methods:
        own, look = (rows["method"] == method) & rows[metric].notna(), subject.looks[method]
        style = {
            "color": look.color,
            "marker": look.marker,
            "markersize": 4.5,
            "markeredgewidth": 0.4,
        }
        sns.lineplot(x=x[own], y=rows[metric][own], errorbar=band, err_kws=shade, ax=ax, **style)
    if not numeric:
        ax.set_xticks(range(len(values)), [literal(value or "default") for value in values])
    elif (
        places.min() > 0
        and places.max() > 50 * places.min()
        and np.median(places) < places.max() / 5
    ):
        ax.set_xscale("log")
    elif (places % 1 == 0).all():
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    if is_share:
        ax.yaxis.set_major_formatter(percent)
    unit = " (%)" if numeric and values[0].endswith("%") else ""
    per_class = subject.axis == "labeled" and subject.results.experiment.get("splits") != "official"
    ax.set_xlabel("labels per class" if per_class and not unit else literal(subject.axis + unit))
    ax.grid(axis="y", color="0.92")

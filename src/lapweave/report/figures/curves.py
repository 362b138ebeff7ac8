"""A metric along an axis, with a confidence band per method."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from lapweave.config.formatting import as_position
from lapweave.report.figures.style import add_legend, literal, metric_name, panels, percent
from lapweave.report.figures.subject import Subject
from lapweave.report.results import METRIC_NAMES, comparable, ordered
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
    x = places if numeric else np.arange(len(values))
    is_share = metric in METRIC_NAMES or metric.startswith("ap:") or metric == "validation"

    # Bands that allow for overlap are wide, and several at full strength would hide the lines.
    methods = subject.listed("method")
    alpha, shown = 0.2 / (len(methods) if overlap else 1), comparable(rows)
    for method in methods:
        own, look = shown[shown["method"] == method], subject.looks[method]
        samples = own.pivot(index=["labeled", "repeat"], columns="value", values=metric)
        found = estimate(samples.reindex(columns=values).to_numpy(float), overlap)
        if np.isnan(found.mean).all():
            continue
        marker: dict[str, Any] = {"marker": look.marker, "ms": 4.5, "mew": 0.4, "mec": "white"}
        ax.plot(x, found.mean, color=look.color, **marker)
        low, high = np.clip([found.low, found.high], 0, 1 if is_share else None)
        ax.fill_between(x, low, high, color=look.color, linewidth=0, alpha=alpha)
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

"""Figures that need the stored arrays: maps of predictions, confusion matrices, sample images."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lapweave.config.formatting import NO_SWEEP
from lapweave.numerics.arrays import Array
from lapweave.report.figures.figure_data import FigureData
from lapweave.report.figures.maps import class_legend, plane, scatter_classes
from lapweave.report.figures.panels import panel_rows, panels
from lapweave.report.marking import printed
from lapweave.report.results import CONDITION
from lapweave.report.typesetting import as_matplotlib

MAX_NAMED_CLASSES = 25


def points(data: FigureData) -> Figure:
    """The first repeat's predictions, with a row per method and a column per setting."""
    conditions = list(data.by_setting())
    methods, metric = data.methods, data.results.describe(data.metric)
    unit = "%" if metric.is_share else ""
    figure, axes = panels(len(methods) * len(conditions), len(conditions), (1.5, 1.65))
    planes = {name: plane(*_dataset_arrays(data, name, "X")) for name in data.datasets}
    for column, (dataset, title, rows) in enumerate(conditions):
        for row, method in enumerate(methods):
            ax = axes[row * len(conditions) + column]
            for predicted, _ in islice(_predictions(data, rows, method), 1):
                scatter_classes(ax, planes[dataset], predicted)
                score = rows.loc[(rows["method"] == method) & (rows["repeat"] == 0), data.metric]
                ax.set_xlabel(printed(score.mean(), metric) + unit, fontsize=7, labelpad=0)
            ax.set_title(title if row == 0 else "", fontsize=8)
            ax.set_ylabel(as_matplotlib(data.display.method(method)) if column == 0 else "")
    if len(planes) == 1:
        class_legend(figure, data.results.manifest.datasets[dataset].classes, unreached=True)
    return figure


def confusion(data: FigureData) -> Figure:
    """Confusion matrices, summed over the repeats, at each dataset's last setting."""
    last = {dataset: (title, rows) for dataset, title, rows in data.by_setting()}
    shown = [
        (dataset, method)
        for dataset, (_, rows) in last.items()
        for method in data.methods
        if (rows["method"] == method).any()  # which is not so where it was skipped
    ]
    figure, axes = panel_rows([dataset for dataset, _ in shown], 3.0, 3.1)
    for ax, (dataset, method) in zip(axes, shown, strict=True):
        title, rows = last[dataset]
        y, classes = _dataset_arrays(data, dataset, "y", "classes")
        counts = np.zeros((len(classes), len(classes) + 1))  # -1 (unreached) is the last column
        for predicted, scored in _predictions(data, rows, method):
            np.add.at(counts, (y[scored], predicted[scored]), 1)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        if len(classes) <= MAX_NAMED_CLASSES:
            names = list(map(as_matplotlib, classes))
            ax.set_xticks(range(len(names) + 1), [*names, "unreached"], rotation=90, fontsize=6)
            ax.set_yticks(range(len(names)), names, fontsize=6)
        ax.set(
            title=f"{as_matplotlib(data.label(method))} on {title}",
            xlabel="predicted",
            ylabel="true",
        )
    figure.colorbar(image, ax=axes, shrink=0.5, label="share of the true class")
    return figure


def samples(data: FigureData) -> Figure:
    """A strip of example images for each dataset that has them."""
    pictures = {name: _dataset_arrays(data, name, "samples")[0] for name in data.datasets}
    strips = {name: _strip(row) for name, row in pictures.items() if row is not None}
    figure, axes = panels(max(len(strips), 1), 1, (8.0, 1.05))
    for ax, (name, strip) in zip(axes, strips.items(), strict=False):
        ax.imshow(strip, cmap="gray")
        ax.set_title(as_matplotlib(data.display.name(name)), loc="left")
    for ax in axes:
        ax.set_axis_off()
    return figure


def _strip(pictures: Array) -> Array:
    gap = [(0, 0), (0, 0), (0, 1 + pictures.shape[2] // 16)]
    return np.hstack(list(np.pad(pictures, gap, constant_values=np.nan)))


def _dataset_arrays(data: FigureData, dataset: str, *names: str) -> list[Array]:
    curve = next(curve for curve in data.results.manifest.curves if curve.dataset == dataset)
    return data.read_arrays(curve.features, list(names))


def _predictions(data: FigureData, rows: pd.DataFrame, method: str) -> Iterator[tuple[Array, ...]]:
    """For each repeat under the rows' condition, the predictions and which points were scored."""
    dataset, sweep, value, labeled = rows[CONDITION].iloc[0]
    files = {(c.dataset, c.method, c.sweep): c.file for c in data.results.manifest.curves}
    if file := files.get((dataset, method, sweep), files.get((dataset, method, NO_SWEEP))):
        stored = data.read_arrays(file, ["rows", "predicted", "scored"])
        for row, predicted, scored in zip(*stored, strict=True):
            if row["labeled"] == labeled and row["value"] in (value, ""):
                yield predicted, scored

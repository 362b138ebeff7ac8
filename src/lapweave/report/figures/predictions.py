"""Figures of the points themselves: their pictures, their predictions and their confusions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lapweave.config.formatting import NO_SWEEP
from lapweave.numerics.arrays import Array
from lapweave.report.figures.maps import class_legend, plane, scatter_classes
from lapweave.report.figures.style import literal, panels
from lapweave.report.figures.subject import Subject

MAX_NAMED_CLASSES = 25


def points(subject: Subject) -> Figure:
    """The first repeat's predictions, with a row per method and a column per setting."""
    conditions, methods = list(subject.conditions()), subject.listed("method")
    figure, axes = panels(len(methods) * len(conditions), len(conditions), (1.5, 1.65))
    planes = {name: plane(*_features(subject, name, "X")) for name in subject.listed("dataset")}
    for column, (title, rows) in enumerate(conditions):
        dataset = rows["dataset"].iloc[0]
        for row, method in enumerate(methods):
            ax = axes[row * len(conditions) + column]
            for predicted, _ in list(_cells(subject, rows, method))[:1]:
                scatter_classes(ax, planes[dataset], predicted)
                score = rows.loc[(rows["method"] == method) & (rows["repeat"] == 0), subject.metric]
                ax.set_xlabel(f"{score.mean():.1%}", fontsize=7, labelpad=0)
            ax.set_title(title if row == 0 else "", fontsize=8)
            ax.set_ylabel(literal(subject.results.names[method]) if column == 0 else "")
    if len(planes) == 1:
        class_legend(
            figure, subject.results.manifest["datasets"][dataset]["classes"], unreached=True
        )
    return figure


def confusion(subject: Subject) -> Figure:
    """Each true class's predictions over all repeats, at each dataset's last setting."""
    last = {rows["dataset"].iloc[0]: (title, rows) for title, rows in subject.conditions()}
    shown = [(dataset, method) for dataset in last for method in subject.listed("method")]
    figure, axes = panels(len(shown), size=(3.8, 3.8))
    for ax, (dataset, method) in zip(axes, shown, strict=True):
        (title, rows), (y, classes) = last[dataset], _features(subject, dataset, "y", "classes")
        counts = np.zeros((len(classes), len(classes) + 1))  # unreached is -1, so the last column
        for predicted, scored in _cells(subject, rows, method):
            np.add.at(counts, (y[scored], predicted[scored]), 1)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        if len(classes) <= MAX_NAMED_CLASSES:
            names = list(map(literal, classes))
            ax.set_xticks(range(len(names) + 1), [*names, "unreached"], rotation=90, fontsize=6)
            ax.set_yticks(range(len(names)), names, fontsize=6)
        ax.set(
            title=f"{literal(subject.label(method))} on {title}",
            xlabel="predicted",
            ylabel="true",
        )
    figure.colorbar(image, ax=axes, shrink=0.5, label="share of the true class")
    return figure


def samples(subject: Subject) -> Figure:
    pictures = {name: _features(subject, name, "samples")[0] for name in subject.listed("dataset")}
    strips = {name: _strip(row) for name, row in pictures.items() if row is not None}
    figure, axes = panels(max(len(strips), 1), 1, (8.0, 1.05))
    for ax, (name, strip) in zip(axes, strips.items(), strict=False):
        ax.imshow(strip, cmap="gray")
        ax.set_title(literal(name), loc="left")
    for ax in axes:
        ax.set_axis_off()
    return figure


def _strip(pictures: Array) -> Array:
    gap = [(0, 0), (0, 0), (0, 1 + pictures.shape[2] // 16)]
    return np.hstack(list(np.pad(pictures, gap, constant_values=np.nan)))


def _features(subject: Subject, dataset: str, *names: str) -> list[Array]:
    curve = next(c for c in subject.results.manifest["curves"] if c["dataset"] == dataset)
    return subject.read(curve["features"], list(names))


def _cells(subject: Subject, rows: pd.DataFrame, method: str) -> Iterator[tuple[Array, Array]]:
    """One method's predictions and scored points under the rows' condition, repeat by repeat."""
    condition = rows.iloc[0]
    curves = subject.results.manifest["curves"]
    files = {
        c["sweep"]: c["file"]
        for c in curves
        if (c["dataset"], c["method"]) == (condition["dataset"], method)
    }
    if file := files.get(condition["sweep"], files.get(NO_SWEEP)):
        for row, *arrays in zip(*subject.read(file, ["rows", "predicted", "scored"]), strict=True):
            if row["labeled"] == condition["labeled"] and row["value"] in (condition["value"], ""):
                yield arrays[0], arrays[1]

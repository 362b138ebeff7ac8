"""Listing an experiment's figures, and naming their files."""

import re
from collections import Counter
from itertools import chain

from lapweave.config.figures import Figure
from lapweave.config.formatting import NO_SWEEP, is_joint
from lapweave.config.schema import Experiment
from lapweave.pipeline.planning.curves import Curve


def figures_of(experiment: Experiment, curves: list[Curve]) -> dict[str, Figure]:
    figures = {}
    taken = Counter[str]()
    asked = _defaults(experiment, curves) if experiment.figures is None else experiment.figures
    for figure in chain.from_iterable(_one_per_axis(each, curves) for each in asked):
        name = figure.name or re.sub(r"\W+", "-", f"{figure.kind} {figure.over or ''}".strip())
        # This ending keeps a dataset's images out of reports and archives.
        ending = "-samples" if figure.kind == "samples" and not name.endswith("samples") else ""
        taken[name] += 1
        number = f"-{taken[name]}" if taken[name] > 1 else ""
        figures[name + number + ending] = figure
    return figures


def _defaults(experiment: Experiment, curves: list[Curve]) -> list[Figure]:
    figures = [Figure(kind="curves")]
    # If the first labels are chosen class by class, all classes are known from the start.
    if experiment.active and (not experiment.active.start or experiment.splits == "unstratified"):
        figures.append(Figure(name="classes-found", kind="curves", metric="classes_found"))
    if len({curve.dataset for curve in curves}) > 2 and len({curve.name for curve in curves}) > 1:
        figures.append(Figure(kind="ranks"))
    return figures


def _one_per_axis(figure: Figure, curves: list[Curve]) -> list[Figure]:
    """Expand `curves` or a `heatmap` without `over` into a figure for each axis that suits it.

    The curves of a joint sweep are a heat map, and those of a dataset without a sweep a box plot.
    """
    if figure.kind not in ("curves", "heatmap"):
        return [figure]
    shown = [curve for curve in curves if curve.dataset in (figure.datasets or [curve.dataset])]
    swept = [curve for curve in shown if curve.sweep != NO_SWEEP]
    axes = [figure.over] if figure.over else sorted({curve.sweep for curve in swept})
    figures = [
        figure.model_copy(update={"over": axis, "kind": "heatmap" if is_joint(axis) else "curves"})
        for axis in axes
        if figure.kind == "curves" or is_joint(axis)
    ]
    unswept = {curve.dataset for curve in shown} - {curve.dataset for curve in swept}
    if unswept and figure.kind == "curves" and not figure.over:
        figures.append(figure.model_copy(update={"kind": "box"}))
    return figures

"""Listing an experiment's figures, and naming their files."""

import re
from collections import Counter

from lapweave.config.figures import Figure
from lapweave.config.formatting import NO_SWEEP
from lapweave.config.schema import Experiment
from lapweave.pipeline.planning.curves import Curve


def figures_of(experiment: Experiment, curves: list[Curve]) -> dict[str, Figure]:
    figures = {}
    taken = Counter[str]()
    for figure in _one_per_axis(experiment, curves):
        name = figure.name or re.sub(r"\W+", "-", f"{figure.kind} {figure.over or ''}".strip())
        # This ending keeps a dataset's images out of reports and archives.
        ending = "-samples" if figure.kind == "samples" and not name.endswith("samples") else ""
        taken[name] += 1
        number = f"-{taken[name]}" if taken[name] > 1 else ""
        figures[name + number + ending] = figure
    return figures


def _one_per_axis(experiment: Experiment, curves: list[Curve]) -> list[Figure]:
    """Expand `curves` without `over` into one per axis, and a box plot for unswept datasets."""
    datasets = {curve.dataset for curve in curves}
    swept = [curve for curve in curves if curve.sweep != NO_SWEEP]
    asked = experiment.figures
    if asked is None:
        can_rank = len(datasets) > 2 and len({curve.name for curve in curves}) > 1
        asked = [Figure(kind="curves"), *([Figure(kind="ranks")] if can_rank else [])]
    figures = []
    for figure in asked:
        if figure.kind != "curves" or figure.over:
            figures.append(figure)
            continue
        shown = datasets & set(figure.datasets or datasets)
        axes = sorted({curve.sweep for curve in swept if curve.dataset in shown})
        figures += [figure.model_copy(update={"over": axis}) for axis in axes]
        if shown - {curve.dataset for curve in swept}:
            figures.append(figure.model_copy(update={"kind": "box"}))
    return figures

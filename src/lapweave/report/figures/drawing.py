"""Drawing the figures that an experiment asks for, as PNG and PDF."""

from pathlib import Path

from matplotlib.figure import Figure

from lapweave.config import figures
from lapweave.report.figures.curves import curves
from lapweave.report.figures.figure_data import ArrayReader, FigureData
from lapweave.report.figures.heatmap import heatmap
from lapweave.report.figures.per_setting import box, class_ap, weights
from lapweave.report.figures.predictions import confusion, points, samples
from lapweave.report.figures.ranks import ranks
from lapweave.report.figures.style import save, use_theme
from lapweave.report.figures.timing import time
from lapweave.report.results import Results

KINDS = {
    draw.__name__: draw
    for draw in (curves, heatmap, time, box, class_ap, confusion, points, samples, ranks, weights)
}


def draw_figures(
    results: Results, specs: dict[str, figures.Figure], read_arrays: ArrayReader, folder: Path
) -> None:
    use_theme()
    for name, spec in specs.items():
        data = FigureData(results, spec, read_arrays)
        figure = _placeholder() if data.rows.empty else KINDS[spec.kind](data)
        for suffix in ("png", "pdf"):
            save(figure, folder / f"{name}.{suffix}")


def _placeholder() -> Figure:
    figure = Figure((4.5, 0.6))
    figure.text(0.5, 0.5, "This run has no scores for this figure.", ha="center", va="center")
    return figure

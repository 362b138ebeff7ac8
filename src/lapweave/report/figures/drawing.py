"""Drawing the figures that an experiment asks for."""

from pathlib import Path

from matplotlib.figure import Figure

from lapweave.config import schema
from lapweave.report.figures.curves import curves
from lapweave.report.figures.predictions import confusion, points, samples
from lapweave.report.figures.ranks import ranks
from lapweave.report.figures.spreads import box, class_ap, weights
from lapweave.report.figures.style import save, use_theme
from lapweave.report.figures.subject import Reader, Subject
from lapweave.report.results import Results

KINDS = {
    kind.__name__: kind
    for kind in (curves, box, class_ap, confusion, points, samples, ranks, weights)
}


def draw_figures(
    results: Results, specs: dict[str, schema.Figure], read: Reader, folder: Path
) -> None:
    use_theme()
    for name, spec in specs.items():
        subject = Subject(results, spec.model_dump(exclude_defaults=True), read)
        figure = _notice() if subject.rows.empty else KINDS[spec.kind](subject)
        for suffix in ("png", "pdf"):
            save(figure, folder / f"{name}.{suffix}")


def _notice() -> Figure:
    figure = Figure((4.5, 0.6))
    figure.text(0.5, 0.5, "This run has no scores for this figure.", ha="center", va="center")
    return figure

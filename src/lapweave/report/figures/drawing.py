"""Drawing the figures that an experiment asks for."""

import re
from pathlib import Path
from typing import Any

from lapweave.experiment.text import NO_SWEEP
from lapweave.report.figures.curves import curves
from lapweave.report.figures.predictions import confusion, points, samples
from lapweave.report.figures.ranks import ranks
from lapweave.report.figures.spreads import box, class_ap, weights
from lapweave.report.figures.style import save, use_theme
from lapweave.report.figures.subject import Subject
from lapweave.report.results import Results

KINDS = {
    kind.__name__: kind
    for kind in (curves, box, class_ap, confusion, points, samples, ranks, weights)
}


def draw_figures(results: Results, root: Path, folder: Path) -> None:
    use_theme()
    folder.mkdir(exist_ok=True)
    taken: list[str] = []
    for spec in _specs(results):
        subject = Subject(results, spec, root)
        if subject.rows.empty:
            continue
        name = spec.get("name") or re.sub(
            r"\W+", "-", f"{spec['kind']} {spec.get('over', '')}".strip()
        )
        taken.append(name)
        name += f"-{taken.count(name)}" if taken.count(name) > 1 else ""
        # Reports and archives know a dataset's own images by this ending, and leave them out.
        name += "-samples" if spec["kind"] == "samples" and not name.endswith("samples") else ""
        figure = KINDS[spec["kind"]](subject)
        for suffix in ("png", "pdf"):
            save(figure, folder / f"{name}.{suffix}")


def _specs(results: Results) -> list[dict[str, Any]]:
    """Curves without an axis are drawn for each one, and as a box plot where there is none."""
    several = len(results.manifest["datasets"]) > 2 and len(results.names) > 1
    default = [{"kind": "curves"}, *([{"kind": "ranks"}] if several else [])]
    specs = []
    for spec in results.experiment.get("figures", default):
        if spec["kind"] != "curves" or "over" in spec:
            specs.append(spec)
            continue
        for axis in sorted(set(results.aligned["sweep"])):
            specs.append(spec | {"over": axis} if axis != NO_SWEEP else spec | {"kind": "box"})
    return specs

"""What a run says when it ends."""

import json
import os
from pathlib import Path

from lapweave.pipeline.plan import Plan
from lapweave.pipeline.store.validity import Validity

MOST_LINES = 24  # of all overviews together


def closing_words(plan: Plan) -> tuple[list[str], bool]:
    """Lines for the user, and whether the run counts as a success."""
    finished = [
        stamps
        for stamps in plan.experiments.values()
        if all(map(os.path.exists, [stamps["summarize"], *plan.files(stamps["summarize"])]))
    ]
    lines = []
    succeeded = True
    for stamps in finished:
        folder = Path(stamps["summarize"]).parent
        lines += _shortened(folder / "overview.txt", MOST_LINES // len(finished))
        if Path(stamps["report"]).exists():
            lines.append(f"Report: {folder / 'report.html'}")
        manifest = json.loads((folder / "manifest.json").read_bytes())
        succeeded &= manifest["failed"] + manifest["skipped"] < manifest["cells"]
    records = list(map(Validity.of, plan.jobs))
    if any(record.timed_out for record in records):
        lines.append("lapweave: some cells ran out of time, and the next run tries them again.")
    if any(record.retry for record in records):
        lines.append(
            "lapweave: some cells failed with an unexpected error, and the next run tries them "
            "again. results/logs/ has the tracebacks."
        )
        succeeded = False
    return lines, succeeded


def _shortened(overview: Path, most: int) -> list[str]:
    """The first lines, and always the last, which counts the failed cells."""
    *lines, counts = ["", *overview.read_text(encoding="utf-8").splitlines()]
    if len(lines) > most:
        lines = [*lines[: most - 1], f"... {overview} has the rest."] if most >= 6 else []
    return [*lines, f"{overview.parent}/: {counts}"]

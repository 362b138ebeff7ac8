"""What a run says when it ends."""

import csv
import os
from collections.abc import Iterator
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
        with (folder / "scores.csv").open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        lines += _start_of(folder / "overview.txt", MOST_LINES // len(finished))
        lines.append(f"{folder}/: {'; '.join(_remarks(rows))}")
        if Path(stamps["report"]).exists():
            lines.append(f"Report: {folder / 'report.html'}")
        succeeded &= not rows or any(row["status"] == "ok" for row in rows)
    if any(Validity.of(output).retry for output in plan.jobs):
        lines.append(
            "lapweave: some cells failed with an unexpected error, and the next run tries them "
            "again. results/logs/ has the tracebacks."
        )
        succeeded = False
    return lines, succeeded


def _start_of(overview: Path, most: int) -> list[str]:
    lines = ["", *overview.read_text(encoding="utf-8").splitlines(), ""]
    if len(lines) <= most:
        return lines
    return [*lines[: most - 1], f"... {overview} has the rest."] if most >= 6 else []


def _remarks(rows: list[dict[str, str]]) -> Iterator[str]:
    causes = [row["status"] for row in rows if row["status"] != "ok"]
    yield f"{len(causes)} of {len(rows)} cells failed"
    if causes:
        yield f"the first {causes[0]}; the `status` column of scores.csv has all"
    if unreached := sum(float(row["unreached"] or 0) > 0 for row in rows):
        yield f"{unreached} have points that no label reaches, which count as wrong"
    if untuned := sum(bool(row.get("untuned")) for row in rows):
        yield f"{untuned} have one label per class, too few to tune on, and use the grid's middle"

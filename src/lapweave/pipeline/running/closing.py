"""What a run says when it ends."""

import csv
from collections.abc import Iterator
from pathlib import Path

from lapweave.pipeline.plan import Plan
from lapweave.pipeline.store.validity import Validity


def closing_words(plan: Plan) -> tuple[list[str], bool]:
    """Lines for the user, and whether the run counts as a success."""
    lines, succeeded = [], True
    for stamp in map(Path, plan.outputs("summarize")):
        if stamp.exists():
            with (stamp.parent / "scores.csv").open(encoding="utf-8", newline="") as file:
                rows = list(csv.DictReader(file))
            lines.append(f"{stamp.parent}/: {'; '.join(_remarks(rows))}")
            succeeded &= any(row["status"] == "ok" for row in rows)
    if any(Validity.of(output).retry for output in plan.jobs):
        lines.append(
            "lapweave: some cells failed with an unexpected error, and the next run tries them "
            "again. results/logs/ has the tracebacks."
        )
        succeeded = False
    return lines, succeeded


def _remarks(rows: list[dict[str, str]]) -> Iterator[str]:
    causes = [row["status"] for row in rows if row["status"] != "ok"]
    yield f"{len(causes)} of {len(rows)} cells failed"
    if causes:
        yield f"the first {causes[0]}; the `status` column of scores.csv has all"
    if unreached := sum(float(row["unreached"] or 0) > 0 for row in rows):
        yield f"{unreached} have points that no label reaches, which count as wrong"
    if untuned := sum(bool(row.get("untuned")) for row in rows):
        yield f"{untuned} have one label per class, too few to tune on, and use the grid's middle"

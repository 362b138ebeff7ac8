"""The tables of `results/<experiment>/`."""

import json
from pathlib import Path

from lapweave.files import write_text
from lapweave.report.claims import verdicts
from lapweave.report.comparisons import comparison_table, contests, rank_table
from lapweave.report.latex import latex
from lapweave.report.results import Results
from lapweave.report.summary import beside_published, summary
from lapweave.report.tables import legend, tables
from lapweave.spreadsheets import write_csv


def write_tables(results: Results, folder: Path) -> None:
    held, experiment = list(contests(results)), results.experiment
    sheets = {
        "scores": results.scores,
        "summary": summary(results),
        "comparisons": comparison_table(results, held),
        "ranks": rank_table(results),
        "timing": results.timing.round(3),
        "verdicts": verdicts(results) if "claims" in experiment else None,
        "published": beside_published(results) if "published" in experiment else None,
    }
    for name, sheet in sheets.items():
        if sheet is None:
            (folder / f"{name}.csv").unlink(missing_ok=True)  # of an earlier config
        else:
            write_csv(sheet, folder / f"{name}.csv")
    write_text(folder / "table.tex", latex(tables(results, held), legend(results)))
    write_text(
        folder / "manifest.json", json.dumps(results.manifest, indent=1, sort_keys=True) + "\n"
    )

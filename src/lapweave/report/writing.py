"""The tables of `results/<experiment>/`."""

import json
from pathlib import Path

import pandas as pd

from lapweave._utils.files import digest_file, write_text
from lapweave._utils.spreadsheets import write_csv
from lapweave.report.claims import verdicts
from lapweave.report.comparisons import Contest, comparison_table, contests, rank_table
from lapweave.report.latex import latex
from lapweave.report.results import Results
from lapweave.report.statistics import EDITION
from lapweave.report.summary import beside_published, summary
from lapweave.report.tables import legend, tables


def derived_sheets(results: Results, held: list[Contest]) -> dict[str, pd.DataFrame | None]:
    """The tables that follow from the scores, or None where the config asks for none."""
    return {
        "summary": summary(results),
        "comparisons": comparison_table(results, held),
        "ranks": rank_table(results),
        "verdicts": verdicts(results) if "claims" in results.experiment else None,
        "published": beside_published(results) if "published" in results.experiment else None,
    }


def write_tables(results: Results, folder: Path) -> None:
    held = list(contests(results))
    measured = {"scores": results.scores, "timing": results.timing.round(3)}
    for name, sheet in (measured | derived_sheets(results, held)).items():
        if sheet is None:
            (folder / f"{name}.csv").unlink(missing_ok=True)  # of an earlier config
        else:
            write_csv(sheet, folder / f"{name}.csv")
    write_text(folder / "table.tex", latex(tables(results, held), legend(results)))
    manifest = results.manifest | {
        "statistics": EDITION,
        "scores_checksum": digest_file(folder / "scores.csv"),
    }
    write_text(folder / "manifest.json", json.dumps(manifest, indent=1, sort_keys=True) + "\n")

"""Writing the tables and the manifest of `results/<experiment>/`."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from lapweave._utils.files import digest_file, write_text
from lapweave._utils.spreadsheets import as_written, write_csv
from lapweave.report.active import labels_needed
from lapweave.report.claims import verdicts
from lapweave.report.comparisons import Comparison, compare_methods, comparison_table, rank_table
from lapweave.report.latex import latex
from lapweave.report.manifest import as_json
from lapweave.report.overview import overview
from lapweave.report.results import Results
from lapweave.report.statistics import STATISTICS_VERSION
from lapweave.report.summary import published_table, summary_table
from lapweave.report.tables import tables_by_file


def statistics_tables(
    results: Results, comparisons: list[Comparison]
) -> dict[str, pd.DataFrame | None]:
    """The tables that are computed from the scores; None for one that the config has no use for."""
    return {
        "summary": summary_table(results),
        "comparisons": comparison_table(results, comparisons),
        "ranks": rank_table(results),
        "verdicts": verdicts(results) if results.experiment.claims else None,
        "published": published_table(results),
        "labels_needed": labels_needed(results),
    }


def write_tables(results: Results, folder: Path) -> None:
    # A reader must get the same tables from scores.csv, and a p-value can magnify its rounding.
    results = replace(results, scores=as_written(results.scores))
    comparisons = compare_methods(results)
    measured = {"scores": results.scores, "timing": results.timing.round(3)}
    for name, table in (measured | statistics_tables(results, comparisons)).items():
        if table is None:
            (folder / f"{name}.csv").unlink(missing_ok=True)  # left by an earlier config
        else:
            write_csv(table, folder / f"{name}.csv")
    for file, tables in tables_by_file(results).items():
        write_text(folder / file, latex(tables))
    write_text(folder / "overview.txt", overview(results, comparisons))
    results.manifest.statistics = STATISTICS_VERSION
    results.manifest.scores_checksum = digest_file(folder / "scores.csv")
    write_text(folder / "manifest.json", as_json(results.manifest))

"""Checking the tables of mean scores in the LaTeX files and in the HTML report."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lapweave.report.comparisons import compare_methods
from lapweave.report.html_tables import html_tables
from lapweave.report.latex import latex
from lapweave.report.results import Results
from lapweave.report.tables import tables_by_file

REPORT = "report.html"
# A mean in the tables of version 0.1.0, in LaTeX or in HTML.
OLD_MEAN = re.compile(r'(?:& (?:\\textbf\{)?|<td class="n">(?:<strong>)?)(\d+\.\d)(?=[ {}*<])')


def differing_tables(results: Results, folder: Path) -> Iterator[tuple[str, str, bool]]:
    """Each file that differs from what the scores give, how, and whether its age explains that."""
    fresh = {file: latex(tables) for file, tables in tables_by_file(results).items()}
    if (folder / REPORT).exists():
        fresh[REPORT] = html_tables(results)
    for file, text in fresh.items():
        if not (folder / file).exists():
            yield file, "it is missing", False
            continue
        saved = (folder / file).read_text(encoding="utf-8")
        if file == REPORT:
            saved = re.split("<h[23]", saved.partition('<h2 id="scores">Scores</h2>')[2])[0]
        if not (detail := _first_difference(saved, text)):
            continue
        if results.manifest.order is not None:
            yield file, detail, False
        elif _has_the_means(saved, results):
            yield file, "it has the same means, in an earlier layout", True
        else:
            yield file, "its means are not those of the scores", False


def _first_difference(saved: str, fresh: str) -> str:
    words = [[*text.split(), "nothing more"] for text in (saved, fresh)]
    for old, new in zip(*words, strict=False):
        if old != new:
            return f"it has {old} where the scores give {new}"
    return ""


def _has_the_means(saved: str, results: Results) -> bool:
    """Whether a table of version 0.1.0 has the right means, in whatever arrangement."""
    means = np.sort(np.concatenate([100 * each.means for each in compare_methods(results)]))
    means, found = means[~np.isnan(means)], np.sort(np.array(OLD_MEAN.findall(saved), float))
    return len(found) == len(means) and np.allclose(found, means, rtol=0, atol=0.05 + 1e-7)

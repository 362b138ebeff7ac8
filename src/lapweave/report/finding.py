"""An experiment's outcome in plain sentences."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from lapweave.report.comparisons import Comparison, ranks_on_dataset
from lapweave.report.results import Results
from lapweave.selection.metrics import METRIC_NAMES


def finding(results: Results, comparisons: list[Comparison]) -> list[str]:
    """A paragraph per dataset, on the best method and on any failures or unreached points."""
    paragraphs = []
    for dataset in results.manifest.datasets:
        scores = results.scores[results.scores["dataset"] == dataset]
        if scores[results.metric].isna().all():
            paragraphs.append(f"On {dataset}, every cell failed.")
        else:
            best = _best(results, dataset, [c for c in comparisons if c.dataset == dataset])
            paragraphs.append(" ".join([*best, *_caveats(results, scores)]))
    return paragraphs


def _best(results: Results, dataset: str, comparisons: list[Comparison]) -> Iterator[str]:
    rows = results.aligned[results.aligned["dataset"] == dataset]
    wins = Counter(method for each in comparisons for method in each.best_or_tied())
    ranks = ranks_on_dataset(results, rows)
    means = rows.groupby("method")[results.metric].mean()
    failing = set(rows.loc[rows["status"] != "ok", "method"])
    order = sorted(ranks.index, key=lambda method: (-wins[method], ranks[method]))
    best = order[0]

    def score(method: str) -> str:
        return f"{METRIC_NAMES[results.metric]} {100 * means[method]:.1f}%"

    where_it_ran = "on the splits where it did not fail"
    if len(comparisons) > 1:
        verb = f"leads or ties, {where_it_ran}," if best in failing else "is best or tied"
        outcome = f"{verb} in {wins[best]} of {len(comparisons)} settings (mean {score(best)})"
    else:
        verb = f"leads {where_it_ran}" if best in failing else "is best"
        tied = ", ".join(results.names[method] for method in sorted(wins) if method != best)
        doubt = f", but is not significantly better than {tied}" if tied else ""
        outcome = f"{verb} ({score(best)}){doubt}"
    yield f"On {dataset}, {results.names[best]} {outcome}."
    reliable = next((method for method in order if method not in failing), best)
    if reliable != best:
        name = results.names[reliable]
        yield f"Of the methods that never failed, {name} comes first ({score(reliable)})."


def _caveats(results: Results, scores: pd.DataFrame) -> Iterator[str]:
    for method, rows in scores.groupby("method"):
        name = results.names[method]
        if failed := (rows["status"] != "ok").sum():
            rest = ", so comparisons use only its other cells" if failed < len(rows) else ""
            yield f"{name} failed in {failed} of {len(rows)} cells{rest}."
        if unreached := (rows["unreached"] > 0).sum():
            yield (
                f"{name} left points without a prediction in {unreached} of {len(rows)} cells (up "
                f"to {rows['unreached'].max():,.0f} in one). No label reached them, and they count "
                "as wrong."
            )

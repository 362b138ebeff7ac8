"""An experiment's outcome in plain sentences."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from lapweave.report.comparisons import Contest, contests, ranks_within
from lapweave.report.results import METRIC_NAMES, Results


def finding(results: Results) -> list[str]:
    """A paragraph per dataset: the best method, and what failed or was not reached."""
    held, paragraphs = list(contests(results)), []
    for dataset in results.manifest["datasets"]:
        own = [contest for contest in held if contest.condition["dataset"] == dataset]
        scores = results.scores[results.scores["dataset"] == dataset]
        if scores[results.metric].isna().all():
            paragraphs.append(f"On {dataset}, every cell failed.")
        else:
            sentences = [*_winner(results, dataset, own), *_caveats(results, scores)]
            paragraphs.append(" ".join(sentences))
    return paragraphs


def _winner(results: Results, dataset: str, held: list[Contest]) -> Iterator[str]:
    rows = results.aligned[results.aligned["dataset"] == dataset]
    wins = Counter(method for contest in held for method in contest.leaders())
    ranks = ranks_within(rows, results.metric)
    means = rows.groupby("method")[results.metric].mean()
    failing = set(rows.loc[rows["status"] != "ok", "method"])
    order = sorted(ranks.index, key=lambda method: (-wins[method], ranks[method]))
    best = order[0]

    def score(method: str) -> str:
        return f"{METRIC_NAMES[results.metric]} {100 * means[method]:.1f}%"

    where_it_ran = "on the splits where it did not fail"
    if len(held) > 1:
        verb = f"leads or ties, {where_it_ran}," if best in failing else "is best or tied"
        verdict = f"{verb} in {wins[best]} of {len(held)} settings (mean {score(best)})"
    else:
        verb = f"leads {where_it_ran}" if best in failing else "is best"
        rivals = ", ".join(results.names[method] for method in sorted(wins) if method != best)
        doubt = f", but the tests do not tell it from {rivals}" if rivals else ""
        verdict = f"{verb} ({score(best)}){doubt}"
    yield f"On {dataset}, {results.names[best]} {verdict}."
    reliable = next((method for method in order if method not in failing), best)
    if reliable != best:
        name = results.names[reliable]
        yield f"Of the methods that never failed, {name} comes first ({score(reliable)})."


def _caveats(results: Results, scores: pd.DataFrame) -> Iterator[str]:
    for method, own in scores.groupby("method"):
        name = results.names[method]
        if failed := (own["status"] != "ok").sum():
            rest = ", and is compared on the others only" if failed < len(own) else ""
            yield f"{name} failed in {failed} of {len(own)} cells{rest}."
        if unreached := (own["unreached"] > 0).sum():
            yield (
                f"{name} left points unreached in {unreached} of {len(own)} cells "
                f"(up to {own['unreached'].max():,.0f} in one), and they count as wrong."
            )

"""An experiment's outcome in plain sentences."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from lapweave.report.comparisons import Comparison, ranks_on_dataset
from lapweave.report.display import Display, listed
from lapweave.report.marking import best_as_printed, printed
from lapweave.report.results import Results, is_failed


def finding(results: Results, comparisons: list[Comparison]) -> list[str]:
    """A paragraph per dataset, on the best method and on what went wrong or was left out."""
    display = Display(results)
    paragraphs = []
    for dataset in display.datasets(results.manifest.datasets):
        scores = results.scores[results.scores["dataset"] == dataset]
        if scores[results.metric].notna().any():
            own = [c for c in comparisons if c.dataset == dataset and np.isfinite(c.samples).any()]
            best = list(_best(display, dataset, own))
        elif is_failed(scores).all():
            paragraphs.append(f"On {display.name(dataset)}, every cell failed.")
            continue
        else:
            best = [f"On {display.name(dataset)}, no method has a score."]
        paragraphs.append(" ".join([*best, *_caveats(display, dataset, scores)]))
    return paragraphs


def _best(display: Display, dataset: str, comparisons: list[Comparison]) -> Iterator[str]:
    results = display.results
    metric = results.describe()
    unit = "rounds" if results.experiment.active else "settings"
    rows = results.aligned[results.aligned["dataset"] == dataset]
    # These are the tables' bold entries, so that a reader who counts those gets the same numbers.
    firsts = [best_as_printed(each, metric) for each in comparisons]
    ties = [each.best_or_tied() - first for each, first in zip(comparisons, firsts, strict=True)]
    wins, close = (Counter(m for methods in sets for m in methods) for sets in (firsts, ties))
    ranks = ranks_on_dataset(results, rows)
    means = rows.groupby("method")[results.metric].mean().dropna()
    best = min(means.index, key=lambda method: (-wins[method], ranks[method]))
    unbeaten = [m for m in display.methods(means.index) if wins[m] == len(comparisons)]
    highlighted = [m for m in display.methods(means.index) if display.is_highlighted(m)]

    def score(method: str) -> str:
        return _score(display, means[method])

    def record(method: str) -> str:
        if wins[method] == len(comparisons) and (equals := [m for m in unbeaten if m != method]):
            return (
                f"{listed(list(map(display.method, [method, *equals])))} share the best mean in "
                f"all {len(comparisons)} {unit} (mean {score(method)})."
            )
        more = f", and is not significantly behind in {close[method]} more" if close[method] else ""
        return (
            f"{display.method(method)} has the best mean in {wins[method]} of {len(comparisons)} "
            f"{unit}{more} (mean {score(method)})."
        )

    leader = ranks.idxmin()
    leads_where_it_ran = leader != best and is_failed(rows[rows["method"] == leader]).any()
    among = " of those that failed least," if leads_where_it_ran else ""
    opening = f"On {display.name(dataset)},{among}"
    if len(means) == 1:
        yield f"{opening} {_alone(display, best, comparisons)}"
    elif len(comparisons) > 1:
        yield f"{opening} {record(best)}"
        yield from (record(method) for method in highlighted if method not in (best, *unbeaten))
    else:
        tied = [display.method(m) for m in display.methods({*wins, *close} - {best})]
        doubt = f", but is not significantly better than {listed(tied)}" if tied else ""
        yield f"{opening} {display.method(best)} is best ({score(best)}){doubt}."
        yield from (f"{display.method(m)} has {score(m)}." for m in highlighted if m != best)
    if leads_where_it_ran:
        yield f"{display.method(leader)} leads on the splits where it did not fail."


def _alone(display: Display, method: str, comparisons: list[Comparison]) -> str:
    """With no rival, as in an ablation, the news is where the method does best."""
    metric = display.results.describe()
    means = pd.Series([dict(zip(c.methods, c.means, strict=True)).get(method) for c in comparisons])
    place = (metric.sign * means.astype(float)).idxmax()
    name, score, top = display.method(method), _score(display, means[place]), comparisons[place]
    if len(comparisons) == 1:
        return f"{name} has {score}."
    return f"{name} does best with {display.setting(top.sweep, top.value, top.labeled)} ({score})."


def _score(display: Display, mean: float) -> str:
    metric = display.results.describe()
    return f"{display.metric()} {printed(mean, metric)}" + ("%" if metric.is_share else "")


def _caveats(display: Display, dataset: str, scores: pd.DataFrame) -> Iterator[str]:
    """A sentence for each kind of trouble, however many methods had it."""
    for (failed, cells), names in _by_count(display, scores, is_failed(scores)).items():
        their = "its" if len(names) == 1 else "their"
        rest = f", so comparisons use only {their} other cells" if failed < cells else ""
        yield f"{listed(names)} failed in {failed} of {cells} cells{rest}."
    if unreached := _by_count(display, scores, scores["unreached"] > 0):
        counts = [
            f"{n} of {cells} cells of {'each of ' if names[1:] else ''}{listed(names)}"
            for (n, cells), names in unreached.items()
        ]
        yield (
            f"No label reached some points (up to {scores['unreached'].max():,.0f} in a cell), "
            f"which count as wrong, in {'; '.join(counts)}."
        )
    skipped = display.results.skipped
    if methods := display.methods(skipped.loc[skipped["dataset"] == dataset, "method"]):
        yield f"Skipped as not applicable: {listed(list(map(display.method, methods)))}."


def _by_count(
    display: Display, scores: pd.DataFrame, affected: pd.Series
) -> dict[tuple[int, int], list[str]]:
    """The affected methods' names, by how many of how many cells were affected."""
    counts = affected.groupby(scores["method"]).agg(["sum", "size"])
    names = defaultdict(list)
    for method in display.methods(counts.index[counts["sum"] > 0]):
        names[tuple(counts.loc[method])].append(display.method(method))
    return names

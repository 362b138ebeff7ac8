"""report.html: one offline file, with the finding first."""

from base64 import b64encode
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from lapweave.datasets.catalog import catalog
from lapweave.report.claims import verdicts
from lapweave.report.comparisons import Contest, comparison_table, contests, rank_table
from lapweave.report.results import CONDITION, METRIC_NAMES, Results, setting_name
from lapweave.report.summary import beside_published
from lapweave.report.tables import legend, tables


def page(results: Results, figures: Path) -> str:
    held, scores = (
        list(contests(results)),
        results.scores.assign(method=results.scores["method"].map(results.names)),
    )
    seconds = results.timing.groupby("method")[["cells", "matrix_seconds", "fit_seconds"]].sum()
    failed, unreached = scores[scores["status"] != "ok"], scores[scores["unreached"] > 0]
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("page.html").render(
        manifest=results.manifest,
        about=results.experiment.get("about"),
        metric=METRIC_NAMES[results.metric],
        finding=_finding(results, held),
        marked=[shown for name, shown in results.names.items() if shown != name],
        tables=tables(results, held),
        legend=legend(results),
        published=_records(beside_published(results).dropna())
        if "published" in results.experiment
        else [],
        tests=_records(_against_the_best(results, held)),
        ranks=_records(rank_table(results).query("datasets > 1")),
        claims=[_records(tests) for _, tests in verdicts(results).groupby("claim", sort=False)],
        # A dataset's own images may not be ours to pass on.
        figures={
            f.stem: b64encode(f.read_bytes()).decode()
            for f in sorted(figures.glob("*.png"))
            if not f.stem.endswith("samples")
        },
        failures=_records(failed.groupby(["dataset", "method", "status"], as_index=False).size()),
        unreached=_records(
            unreached.groupby(["dataset", "method"], as_index=False)["unreached"].agg(
                ["size", "max"]
            )
        ),
        seconds=_records(seconds.rename(results.names).reset_index()),
        catalog=catalog(),
        setting_name=setting_name,
    )


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.to_dict("records")


def _finding(results: Results, held: list[Contest]) -> list[str]:
    """On each dataset, the method that is most often among the best."""
    sentences = []
    for dataset in results.manifest["datasets"]:
        own = [contest for contest in held if contest.condition["dataset"] == dataset]
        wins = Counter(method for contest in own for method in contest.leaders())
        if not wins:
            sentences.append(f"On {dataset}, every cell failed.")
            continue
        rows = results.aligned[results.aligned["dataset"] == dataset]
        means = rows.groupby("method")[results.metric].mean()
        best = max(sorted(wins), key=lambda method: (wins[method], means[method]))
        score = f"{METRIC_NAMES[results.metric]} {100 * means[best]:.1f}%"
        if len(own) > 1:
            where = f"is best or tied in {wins[best]} of {len(own)} settings (mean {score})"
        else:
            rivals = ", ".join(results.names[method] for method in sorted(wins) if method != best)
            where = f"is best ({score})" + (
                f", but the tests do not tell it from {rivals}" if rivals else ""
            )
        sentences.append(f"On {dataset}, {results.names[best]} {where}.")
    return sentences


def _against_the_best(results: Results, held: list[Contest]) -> pd.DataFrame:
    """The comparisons of each condition's best method, with it named first."""
    table = comparison_table(results, held).dropna(subset="difference")
    swapped = table.rename(
        columns={"method": "other", "other": "method", "low": "high", "high": "low"}
    )
    swapped[["difference", "low", "high"]] *= -1
    both = pd.concat([table, swapped]).sort_index(kind="stable")
    worst_lead = both.groupby([*CONDITION, "method"])["difference"].transform("min")
    leading = both[worst_lead >= 0]
    return leading[leading["method"] == leading.groupby(CONDITION)["method"].transform("first")]

"""report.html: one offline file, with the finding first."""

from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from lapweave.data.catalog.entries import catalog
from lapweave.report.claims import verdicts
from lapweave.report.comparisons import Contest, contests, rank_table
from lapweave.report.finding import finding
from lapweave.report.results import METRIC_NAMES, Results, setting_name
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
        finding=finding(results),
        marked=[shown for name, shown in results.names.items() if shown != name],
        tables=tables(results, held),
        legend=legend(results),
        published=_records(beside_published(results).dropna(subset="theirs"))
        if "published" in results.experiment
        else [],
        tests=list(_against_the_best(results, held)),
        ranks=_records(rank_table(results).query("datasets > 1")),
        claims=[_records(tests) for _, tests in verdicts(results).groupby("claim", sort=False)],
        figures={
            name: b64encode((figures / f"{name}.png").read_bytes()).decode()
            for name in shown_figures(results, figures)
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


def _against_the_best(results: Results, held: list[Contest]) -> Iterator[dict[str, Any]]:
    for contest in held:
        leads, best = contest.leads(), contest.best
        for other in np.flatnonzero(~np.isnan(leads.mean)):
            if other != best:
                yield contest.condition | {
                    "method": results.names[contest.methods[best]],
                    "other": results.names[contest.methods[other]],
                    "difference": leads.mean[other],
                    "low": leads.low[other],
                    "high": leads.high[other],
                    "p_holm": contest.p_holm[best, other],
                }


def shown_figures(results: Results, folder: Path) -> list[str]:
    """The names of lapweave's own figures, less a dataset's images, which may not be passed on."""
    names = results.manifest.get("figures", [file.stem for file in folder.glob("*.png")])
    drawn = (name for name in names if (folder / f"{name}.png").exists())
    return sorted(name for name in drawn if not name.endswith("samples"))

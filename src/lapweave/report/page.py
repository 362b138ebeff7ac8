"""report.html: a single page that needs no network, filled in from the template page.html."""

from base64 import b64encode
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from lapweave._utils.spreadsheets import read_csv
from lapweave.data.catalog.entries import catalog
from lapweave.report.comparisons import compare_methods
from lapweave.report.display import Display
from lapweave.report.finding import finding
from lapweave.report.html_tables import html_tables
from lapweave.report.manifest import as_json
from lapweave.report.results import TEXT_COLUMNS, Results, is_failed
from lapweave.report.typesetting import as_html


def page(results: Results, derived: Mapping[str, pd.DataFrame | None], figures: Path) -> str:
    """`derived` has the tables that `read_derived` lists, as `statistics_tables` gives them."""
    display, scores = Display(results), results.scores
    datasets, methods = display.datasets(scores["dataset"]), display.methods(scores["method"])
    comparisons = compare_methods(results)
    comparisons.sort(key=lambda each: datasets.index(each.dataset))
    failed = scores[is_failed(scores)].groupby(["dataset", "method", "status"])
    unreached = scores[scores["unreached"] > 0].groupby(["dataset", "method"])["unreached"]
    seconds = results.timing.groupby("method")[["cells", "matrix_seconds", "fit_seconds"]].sum()
    ranks, verdicts, published = (derived[name] for name in ("ranks", "verdicts", "published"))
    # Two claims can have the same words, as when they differ only in their metric.
    of_claim = ["claim", "metric", "margin", "verdict"]
    claims = [] if verdicts is None else verdicts.groupby(of_claim, sort=False)
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: Markup(as_html(value)) if type(value) is str else value,
    )
    return environment.get_template("page.html").render(
        manifest=results.manifest,
        config=as_json(results.manifest.config),
        about=results.experiment.about,
        display=display,
        describe=results.describe,
        datasets=datasets,
        # The derived tables call a method by its name and marks.
        names={key: display.method(m) for m in methods for key in (m, results.names[m])},
        marked=[display.method(m) for m in methods if results.names[m] != m],
        finding=finding(results, comparisons),
        tables=Markup(html_tables(results)),
        published=[] if published is None else list(published.dropna(subset="theirs").itertuples()),
        needed=_labels_needed(display, derived["labels_needed"]),
        leads=[
            (each, other, lead, corrected)
            for each in comparisons
            for (other, lead), (_, corrected) in zip(
                each.leads_over_others(), each.leads_over_others(corrected=True), strict=True
            )
        ],
        ranks=[] if ranks is None else list(ranks[ranks["datasets"] > 1].itertuples()),
        claims=[list(tests.itertuples()) for _, tests in claims],
        figures={
            name: b64encode((figures / f"{name}.png").read_bytes()).decode()
            for name in shareable_figures(results, figures)
        },
        failures=failed.size().to_dict(),
        skipped=list(results.skipped.itertuples()),
        unreached=list(unreached.agg(["size", "max"]).itertuples()),
        seconds=seconds.loc[methods].itertuples(),
        catalog=catalog(),
    )


def _labels_needed(display: Display, table: pd.DataFrame | None) -> list[list[Any]]:
    """For each dataset and method, the table's rows for all targets."""
    if table is None:
        return []
    runs = {key: list(rows.itertuples()) for key, rows in table.groupby(["dataset", "method"])}
    names = display.results.names
    keys = product(display.datasets(table["dataset"]), map(names.get, display.methods(names)))
    return [runs[key] for key in keys if key in runs]


def read_derived(results: Results, folder: Path) -> dict[str, pd.DataFrame | None]:
    """The tables that `page` needs, from the folder where `write_tables` has put them."""
    experiment = results.experiment
    wanted = {"ranks": True, "verdicts": experiment.claims, "published": experiment.published}
    wanted["labels_needed"] = experiment.active
    text = (*TEXT_COLUMNS, "claim", "against", "metric", "note")
    return {
        name: read_csv(folder / f"{name}.csv", text) if is_wanted else None
        for name, is_wanted in wanted.items()
    }


def shareable_figures(results: Results, folder: Path) -> list[str]:
    """The names of the figures that go into a report or an archive.

    A `samples` figure is left out, since a dataset's license may forbid sharing its images.
    """
    drawn = {file.stem for file in folder.glob("*.png")}
    planned = results.manifest.figures  # any others are the user's own
    names = sorted(drawn) if planned is None else [name for name in planned if name in drawn]
    return [name for name in names if not name.endswith("samples")]

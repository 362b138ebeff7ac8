"""report.html: a single page that needs no network, filled in from the template page.html."""

from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from lapweave._utils.spreadsheets import read_csv
from lapweave.data.catalog.entries import catalog
from lapweave.report.comparisons import compare_methods
from lapweave.report.finding import finding
from lapweave.report.manifest import as_json
from lapweave.report.results import TEXT_COLUMNS, Results, setting_name
from lapweave.report.tables import caption, score_tables
from lapweave.selection.metrics import METRIC_NAMES


def page(results: Results, derived: Mapping[str, pd.DataFrame | None], figures: Path) -> str:
    """`derived` has the ranks, verdicts and published errors, as `statistics_tables` gives them."""
    comparisons = compare_methods(results)
    scores = results.scores.assign(method=results.scores["method"].map(results.names))
    failed = scores[scores["status"] != "ok"].groupby(["dataset", "method", "status"])
    unreached = scores[scores["unreached"] > 0].groupby(["dataset", "method"])["unreached"]
    seconds = results.timing.groupby("method")[["cells", "matrix_seconds", "fit_seconds"]].sum()
    ranks, verdicts, published = (derived[name] for name in ("ranks", "verdicts", "published"))
    claims = [] if verdicts is None else verdicts.groupby("claim", sort=False)
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("page.html").render(
        manifest=results.manifest,
        config=as_json(results.manifest.config),
        about=results.experiment.about,
        metric=METRIC_NAMES[results.metric],
        names=results.names,
        finding=finding(results, comparisons),
        tables=score_tables(results, comparisons),
        caption=caption(results),
        published=[] if published is None else list(published.dropna(subset="theirs").itertuples()),
        leads=[(each, *lead) for each in comparisons for lead in each.leads_over_others()],
        ranks=[] if ranks is None else list(ranks[ranks["datasets"] > 1].itertuples()),
        claims=[list(tests.itertuples()) for _, tests in claims],
        figures={
            name: b64encode((figures / f"{name}.png").read_bytes()).decode()
            for name in shareable_figures(results, figures)
        },
        failures=failed.size().to_dict(),
        unreached=list(unreached.agg(["size", "max"]).itertuples()),
        seconds=seconds.rename(results.names).itertuples(),
        catalog=catalog(),
        setting_name=setting_name,
    )


def read_derived(results: Results, folder: Path) -> dict[str, pd.DataFrame | None]:
    """The tables that `page` needs, from the folder where `write_tables` has put them."""
    experiment = results.experiment
    wanted = {"ranks": True, "verdicts": experiment.claims, "published": experiment.published}
    text = (*TEXT_COLUMNS, "claim", "against")
    return {
        name: read_csv(folder / f"{name}.csv", text) if is_wanted else None
        for name, is_wanted in wanted.items()
    }


def shareable_figures(results: Results, folder: Path) -> list[str]:
    """The names of the figures that go into a report or an archive.

    A `samples` figure is left out, since a dataset's license may forbid sharing its images.
    """
    drawn = {file.stem for file in folder.glob("*.png")}
    if results.manifest.figures is not None:  # any others are the user's own
        drawn &= set(results.manifest.figures)
    return sorted(name for name in drawn if not name.endswith("samples"))

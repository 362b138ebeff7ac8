"""report.html: a single page that needs no network, filled in from the template page.html."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from lapweave.data.catalog.entries import catalog
from lapweave.report.claims import verdicts
from lapweave.report.comparisons import compare_methods, rank_table
from lapweave.report.finding import finding
from lapweave.report.manifest import as_json
from lapweave.report.results import Results, setting_name
from lapweave.report.summary import published_table
from lapweave.report.tables import caption, score_tables
from lapweave.selection.metrics import METRIC_NAMES


def page(results: Results, figures: Path) -> str:
    comparisons = compare_methods(results)
    scores = results.scores.assign(method=results.scores["method"].map(results.names))
    failed = scores[scores["status"] != "ok"].groupby(["dataset", "method", "status"])
    unreached = scores[scores["unreached"] > 0].groupby(["dataset", "method"])["unreached"]
    seconds = results.timing.groupby("method")[["cells", "matrix_seconds", "fit_seconds"]].sum()
    published = published_table(results)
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
        ranks=list(rank_table(results).query("datasets > 1").itertuples()),
        claims=[list(t.itertuples()) for _, t in verdicts(results).groupby("claim", sort=False)],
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


def shareable_figures(results: Results, folder: Path) -> list[str]:
    """The names of the figures that go into a report or an archive.

    A `samples` figure is left out, since a dataset's license may forbid sharing its images.
    """
    drawn = {file.stem for file in folder.glob("*.png")}
    if results.manifest.figures is not None:  # any others are the user's own
        drawn &= set(results.manifest.figures)
    return sorted(name for name in drawn if not name.endswith("samples"))

"""Checking that figures, tables and claims refer only to what their experiment has."""

from lapweave._utils.errors import InputError, require_known, unknown
from lapweave.config.claims import Claim
from lapweave.config.formatting import NO_SWEEP, as_position, as_text, is_joint, sort_key
from lapweave.config.schema import Experiment
from lapweave.config.scope import Scope
from lapweave.config.validation import at
from lapweave.pipeline.planning.curves import Curve
from lapweave.pipeline.planning.plugins import metric_descriptions
from lapweave.selection.metric_descriptions import describe_column

# The columns that any method can have.
RECORDED_FOR_ALL = ("validation", "trace", "unreached", "n_labeled", "classes_found", "flipped")


def check_references(experiment: Experiment, curves: list[Curve]) -> None:
    axes = {curve.sweep for curve in curves} - {NO_SWEEP}
    for number, claim in enumerate(experiment.claims):
        with at(f"claims.{number}"):
            _check_claim(claim, experiment, curves)
            if claim.over is None and len(axes) > 1:
                raise InputError("the experiment has several axes; name the claim's with `over`")
    for target in experiment.active.targets if experiment.active else ():
        _check_score("active.targets", target, None, experiment)
    for number, figure in enumerate(experiment.figures or []):
        with at(f"figures.{number}"):
            _check_scope(figure, figure.methods or [], experiment, curves)
            if (figure.classes or figure.kind == "class_ap") and "ap" not in experiment.metrics:
                raise InputError("this figure needs `ap` among the metrics")
            if figure.kind == "heatmap" and not any(
                map(is_joint, {figure.over or ""} & axes or axes)
            ):
                raise InputError("a heat map needs a joint sweep; add one with `joint`")
    _check_tables(experiment, curves)
    with at("published"):
        if experiment.published and axes - {"labeled"}:
            raise InputError(
                "one error rate cannot be compared with a sweep; use `tune` or variants"
            )
        require_known("method", experiment.published, {curve.name for curve in curves})
        require_known("metric", ["accuracy"] if experiment.published else [], experiment.metrics)
        for rates in experiment.published.values():
            require_known("dataset", rates, experiment.datasets)


def _check_claim(claim: Claim, experiment: Experiment, curves: list[Curve]) -> None:
    _check_scope(claim, [*claim.method, *claim.rivals], experiment, curves)
    values = {each.value for c in curves if c.sweep == claim.over for each in c.conditions}
    if claim.peaks_at is not None and not any(map(claim.is_peak, values)):
        raise InputError(f"peaks_at: {unknown('value', as_text(claim.peaks_at), values)}")
    if claim.within:
        with at("within"):
            _check_range(*claim.within, values)
    for key in ("above", "below", "margin"):
        _check_score(key, getattr(claim, key), claim.metric, experiment)


def _check_range(low: float, high: float, values: set[str]) -> None:
    inside = [x for x in map(as_position, values) if x is not None and low <= x <= high]
    # On an axis of 0, 10% and 20%, the range [0, 0.2] would select just the 0.
    is_in_other_units = 0 < high < 1 and not any(inside) and any("%" in each for each in values)
    if not inside or is_in_other_units:
        raise InputError(f"give it in the axis's values, {', '.join(sorted(values, key=sort_key))}")


def _check_score(key: str, score: float | None, column: str | None, experiment: Experiment) -> None:
    """Tables show shares in percent, so 90 is easily written for 0.9."""
    first = experiment.metrics[0]
    metric = describe_column(column or first, first, metric_descriptions(experiment))
    if metric.is_share and score and (score >= 1 if key == "margin" else score > 1):
        raise InputError(f"{key}: {metric.title} is a share; write {score:g}% or {score / 100:g}")


def _check_tables(experiment: Experiment, curves: list[Curve]) -> None:
    for number, table in enumerate(experiment.tables):
        with at(f"tables.{number}"):
            _check_scope(table, table.methods or [], experiment, curves)
            on_axis = [curve for curve in curves if table.over in (None, curve.sweep)]
            values = {each.value for curve in on_axis for each in curve.conditions} - {""}
            require_known("value", map(as_text, table.values or []), values)
            if table.name.lower() in (other.name.lower() for other in experiment.tables[:number]):
                raise InputError(f"another table has the name {table.name!r}")


def _check_scope(
    scope: Scope, methods: list[str], experiment: Experiment, curves: list[Curve]
) -> None:
    require_known("dataset", scope.datasets or [], experiment.datasets)
    require_known("method", methods, {curve.name for curve in curves})
    if scope.over:
        require_known("axis", [scope.over], {curve.sweep for curve in curves} - {NO_SWEEP})
    amounts = {as_text(each.labeled) for curve in curves for each in curve.conditions}
    require_known("amount of labels", [as_text(scope.labeled)] if scope.labeled else [], amounts)
    if scope.metric and not (scope.metric.startswith("ap:") and "ap" in experiment.metrics):
        recorded = {name for c in curves for part in c.method.parts for name in part.records}
        columns = {*experiment.metrics, *RECORDED_FOR_ALL, *recorded} - {"ap"}
        require_known("metric", [scope.metric], columns)

"""Checking that figures and claims speak of things that their experiment has."""

from collections.abc import Collection

from lapweave._utils.errors import InputError, unknown
from lapweave.config.formatting import NO_SWEEP, as_position, as_text
from lapweave.config.schema import Claim, Experiment, Figure
from lapweave.config.validation import at
from lapweave.pipeline.planning.curves import Curve

RECORDED_FOR_ALL = ("validation", "trace", "unreached")


def check_references(experiment: Experiment, curves: list[Curve]) -> None:
    for number, claim in enumerate(experiment.claims):
        with at(f"claims.{number}"):
            rivals = claim.beats or claim.alike or claim.steadier_than or []
            _check(claim, [*claim.method, *rivals], experiment, curves)
            if claim.over is None and len({curve.sweep for curve in curves} - {NO_SWEEP}) > 1:
                raise InputError("the experiment has several axes; name the claim's with `over`")
            values = {each.value for c in curves if c.sweep == claim.over for each in c.conditions}
            if claim.peaks_at is not None and claim.peaks_at not in map(as_position, values):
                raise InputError(f"peaks_at: {unknown('value', as_text(claim.peaks_at), values)}")
    for number, figure in enumerate(experiment.figures or []):
        with at(f"figures.{number}"):
            _check(figure, figure.methods or [], experiment, curves)
            if (figure.classes or figure.kind == "class_ap") and "ap" not in experiment.metrics:
                raise InputError("this figure needs `ap` among the metrics")
    with at("published"):
        if experiment.published and {curve.sweep for curve in curves} - {NO_SWEEP, "labeled"}:
            raise InputError(
                "one published figure cannot stand beside a sweep; use `tune` or variants"
            )
        _require("method", list(experiment.published), {curve.name for curve in curves})
        _require("metric", ["accuracy"] if experiment.published else [], experiment.metrics)
        _require(
            "dataset",
            [name for row in experiment.published.values() for name in row],
            experiment.datasets,
        )
    if experiment.metrics[0] == "ap":
        raise InputError("metrics: the first must be a single number, such as `map`")


def _check(
    scope: Claim | Figure, methods: list[str], experiment: Experiment, curves: list[Curve]
) -> None:
    _require("dataset", scope.datasets or [], experiment.datasets)
    _require("method", methods, {curve.name for curve in curves})
    _require(
        "axis", [scope.over] if scope.over else [], {curve.sweep for curve in curves} - {NO_SWEEP}
    )
    amounts = {as_text(each.labeled) for curve in curves for each in curve.conditions}
    _require("amount of labels", [as_text(scope.labeled)] if scope.labeled else [], amounts)
    if scope.metric and not (scope.metric.startswith("ap:") and "ap" in experiment.metrics):
        recorded = {name for c in curves for part in c.method.parts for name in part.records}
        columns = {*experiment.metrics, *RECORDED_FOR_ALL, *recorded} - {"ap"}
        _require("metric", [scope.metric], columns)


def _require(what: str, names: list[str], valid: Collection[str]) -> None:
    for name in names:
        if name not in valid:
            raise InputError(unknown(what, name, valid))

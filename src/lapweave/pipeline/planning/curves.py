"""Expanding an experiment into curves: each is one method on one dataset along one axis."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from lapweave._utils.errors import InputError
from lapweave.config.formatting import JOINT, LABEL_NOISE, NO_SWEEP, ROUND, as_text
from lapweave.config.numbers import as_share, require_cells
from lapweave.config.schema import Cells, Config, Experiment, Settings
from lapweave.config.validation import at, resolved_dataset
from lapweave.core.method import Method
from lapweave.core.option_checks import checked
from lapweave.core.registry import Part, find_acquisition
from lapweave.data.catalog.entries import entry
from lapweave.data.dataset_plugins import PLUGIN_DATASETS
from lapweave.data.splits import Amount, Labeled
from lapweave.pipeline.planning.acquisitions import questions_of
from lapweave.pipeline.planning.axes import Axis, amounts_of, axes_of
from lapweave.pipeline.planning.listed_methods import (
    LABEL_KEYS,
    ListedMethod,
    check_keys,
    listed_method,
)
from lapweave.pipeline.recipes import Condition, Questions, Tuning


@dataclass(frozen=True)
class Curve:
    dataset: str
    name: str  # of the method, as the config lists it; in active learning, `method/acquisition`
    method: Method
    sweep: str
    conditions: list[Condition]
    tuning: Tuning | None
    train: Amount | None
    has_given_graph: bool
    questions: Questions | None = None

    @property
    def parts(self) -> list[Part]:
        """The method's parts, and the acquisition if there is one."""
        asking = [find_acquisition(self.questions.acquisition)] if self.questions else []
        return self.method.parts + asking


def curves_of(config: Config, experiment: Experiment) -> list[Curve]:
    curves: list[Curve] = []
    all_listed: list[ListedMethod] = []
    for dataset, own in sorted(experiment.datasets.items()):
        with at("methods"):
            methods = sorted({*(own.methods or experiment.methods or ())})
            if not methods:
                raise InputError("name at least one method")
            listed = [listed_method(config, name) for name in methods]
        with at("datasets"):
            spec = resolved_dataset(config, dataset)
            source = entry(spec.base) if spec.base else {}
            brings_graph = spec.plugin and PLUGIN_DATASETS.find(spec.plugin).has_graph
            if spec.graph or source.get("has_graph") or brings_graph:
                listed = [replace(method, has_given_graph=True) for method in listed]
        with at(f"datasets.{dataset}"):
            check_keys(own, listed)
        all_listed += listed
        settings = Settings.model_construct(
            set=experiment.set | own.set,
            sweep=experiment.sweep | own.sweep,
            joint=own.joint or experiment.joint,
            tune=experiment.tune | own.tune,
            train=own.train or experiment.train,
        )
        with at("active"):
            questions = questions_of(config, experiment, settings)
        axes = axes_of(settings)
        amounts = amounts_of(settings, axes, experiment, source)
        values = sum(math.prod(map(len, axis.values())) for axis in axes) or 1
        values *= len(questions) * experiment.active.rounds if experiment.active else 1
        sizes = len(experiment.datasets), len(listed), len(amounts), values, experiment.repeat_count
        require_cells(math.prod(sizes), "this experiment")
        for method in listed:
            for curve in _curves(dataset, method, settings, axes, amounts, experiment):
                if experiment.active:
                    curves += _over_rounds(curve, questions, experiment.active.rounds)
                else:
                    curves.append(curve)
    check_keys(experiment, all_listed)
    return curves


def chosen_curves(
    experiment: str, curves: list[Curve], only: list[Cells], unmatched: set[int]
) -> list[Curve]:
    """Keep the conditions that `only` selects, and remove the entries used from `unmatched`."""
    filters = [cells.model_dump(exclude_none=True).items() for cells in only]

    def is_chosen(curve: Curve, condition: Condition) -> bool:
        place = curve.dataset, curve.name, curve.sweep, condition.value, as_text(condition.labeled)
        keys = dict(zip(Cells.model_fields, (experiment, *place), strict=True)).items()
        matches = {number for number, wanted in enumerate(filters) if wanted <= keys}
        unmatched.difference_update(matches)
        return bool(matches)

    kept = [
        replace(curve, conditions=[c for c in curve.conditions if is_chosen(curve, c)])
        for curve in curves
    ]
    return [curve for curve in kept if curve.conditions]


def _curves(
    dataset: str,
    listed: ListedMethod,
    settings: Settings,
    axes: list[Axis],
    amounts: list[Labeled],
    experiment: Experiment,
) -> Iterator[Curve]:
    with at("set"):
        fixed = checked(listed.own_part(settings.set), listed.method.options) | listed.pinned
    with at("tune"):
        asked = listed.own_part(settings.tune) | listed.own_part(listed.grid)
        grid = {name: listed.checked(name, asked[name]) for name in sorted(asked)}
        require_cells(math.prod(map(len, grid.values())), "this grid")

    def conditions(place: dict[str, Any]) -> Iterator[Condition]:
        with at("joint" if len(place) > 1 else "sweep"):
            options = fixed | checked(listed.own_part(place), listed.method.options)
        with at(LABEL_NOISE):
            noise = (settings.set | place).get(LABEL_NOISE)
            noise = None if noise is None else as_share(noise)
        value = JOINT.join(map(as_text, place.values()))
        for amount in [place["labeled"]] if "labeled" in place else amounts:
            yield Condition(value=value, labeled=amount, options=options, label_noise=noise)

    def curve(axis: Axis) -> Curve:
        swept = listed.own_part(axis)
        tuning = Tuning(
            grid={name: values for name, values in grid.items() if name not in swept},
            select=listed.select or experiment.select,
            search=experiment.search,
            labeled=experiment.tune_at,
        )
        places = (dict(zip(axis, values, strict=True)) for values in product(*axis.values()))
        return Curve(
            dataset,
            listed.name,
            listed.method,
            JOINT.join(axis) or NO_SWEEP,
            [condition for place in places for condition in conditions(place)],
            tuning if tuning.grid else None,
            settings.train,
            listed.has_given_graph,
        )

    own_axes = [axis for axis in axes if LABEL_KEYS & axis.keys() or listed.own_part(axis)]
    yield from map(curve, own_axes)
    if not axes or len(own_axes) < len(axes):  # a method that lacks an axis is a flat line on it
        yield curve({})


def _over_rounds(flat: Curve, questions: dict[str, Questions], rounds: int) -> Iterator[Curve]:
    """A curve for each acquisition. Round 0 has the starting labels alone, if there are any."""
    (start,) = flat.conditions
    numbers = range(0 if start.labeled else 1, rounds + 1)
    conditions = [start.model_copy(update={"value": str(number)}) for number in numbers]
    for acquisition, own in questions.items():
        name = f"{flat.name}/{acquisition}"
        yield replace(flat, name=name, sweep=ROUND, conditions=conditions, questions=own)

"""What an experiment's report takes from the config: names, their order, and the highlight.

Only the summary's recipe holds these, so changing them reruns no evaluation.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from lapweave._utils.errors import InputError, require_known
from lapweave.config.formatting import NO_SWEEP, as_position, joint_parts
from lapweave.config.schema import Config, Experiment
from lapweave.config.validation import at
from lapweave.pipeline.planning.curves import Curve


@dataclass
class NameCheck:
    """Checks that `names` and `highlight` refer only to what some experiment has."""

    config: Config
    methods: set[str] = field(default_factory=set)
    nameable: set[str] = field(default_factory=set)

    def add(self, experiment: Experiment, curves: list[Curve]) -> None:
        self.methods |= _methods(experiment, curves)
        self.nameable |= _nameable(experiment, curves)
        for keys in ({curve.name for curve in curves}, experiment.datasets):
            counts = Counter(self.config.names.get(key, key) for key in keys)
            if twice := [name for name, count in counts.items() if count > 1]:
                raise InputError(f"two would be called {twice[0]!r}; change one under `names`")

    def finish(self) -> None:
        with at("names"):
            require_known("name", self.config.names, self.nameable)
        with at("highlight"):
            require_known("method", self.config.highlight, self.methods)


def presentation_of(config: Config, experiment: Experiment, curves: list[Curve]) -> dict[str, Any]:
    """The part of the top-level `names` and `highlight` that this experiment uses."""
    used = _nameable(experiment, curves)
    return {
        "names": {key: name for key, name in config.names.items() if key in used},
        "highlight": sorted(_methods(experiment, curves).intersection(config.highlight)),
    }


def order_of(experiment: Experiment) -> dict[str, list[str]]:
    """The methods and the datasets, as the config lists them."""
    lists = (settings.methods or () for settings in (experiment, *experiment.datasets.values()))
    methods = list(dict.fromkeys(method for listed in lists for method in listed))
    if experiment.active:
        methods = [
            f"{method}/{way}" for method in methods for way in experiment.active.acquisitions
        ]
    return {"methods": methods, "datasets": list(experiment.datasets)}


def _methods(experiment: Experiment, curves: list[Curve]) -> set[str]:
    """In active learning, also the methods and the acquisitions that were paired."""
    names = {curve.name for curve in curves}
    return names | {part for name in names if experiment.active for part in name.rsplit("/", 1)}


def _nameable(experiment: Experiment, curves: list[Curve]) -> set[str]:
    axes = {axis for curve in curves for axis in joint_parts(curve.sweep)} - {NO_SWEEP}
    values = {part for c in curves for each in c.conditions for part in joint_parts(each.value)}
    words = {value for value in values if value and as_position(value) is None}
    shown = (*(experiment.figures or ()), *experiment.tables)
    metrics = {*experiment.metrics, *(each.metric for each in shown if each.metric)}
    axes |= {"labeled", *(["n_labeled", "classes_found"] if experiment.active else [])}
    return {*_methods(experiment, curves), *experiment.datasets, *axes, *words, *metrics}

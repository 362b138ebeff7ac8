"""Expanding an experiment into curves: each is one method on one dataset along one axis."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from lapweave._utils.errors import InputError, unknown
from lapweave.config.formatting import NO_SWEEP, as_position, as_text
from lapweave.config.numbers import as_amount, as_values, require_cells
from lapweave.config.schema import Cells, Config, Experiment, Settings
from lapweave.config.validation import at, resolved_dataset
from lapweave.core.method import Method
from lapweave.core.option_checks import checked, checked_value
from lapweave.core.options import Options
from lapweave.core.registry import find, names
from lapweave.data.catalog.entries import Entry, entry
from lapweave.data.splits import Amount
from lapweave.pipeline.recipes import Condition, Tuning

DEFAULT_LABELED = 5


@dataclass(frozen=True)
class Curve:
    dataset: str
    name: str  # of the method, as the config lists it
    method: Method
    sweep: str
    conditions: list[Condition]
    tuning: Tuning | None
    train: Amount | None
    has_given_graph: bool


@dataclass(frozen=True)
class ListedMethod:
    """An entry of an experiment's `methods`. A named variant also fixes or tunes some options."""

    name: str
    method: Method
    pinned: Options = field(default_factory=dict)
    grid: dict[str, list[Any]] = field(default_factory=dict)
    select: Literal["validation", "oracle"] | None = None
    has_given_graph: bool = False

    def option_for(self, key: str) -> str | None:
        """The option that a key such as `k` or `t/mu` means for this method."""
        unused = self.method.search_options if self.has_given_graph else ()
        options = self.method.options.keys() - unused
        return next((name for name in key.split("/") if name in options), None)

    def own_part(self, given: dict[str, Any]) -> dict[str, Any]:
        """The given keys that this method has and has not pinned. `t` wins over `t/mu`."""
        named = {
            self.option_for(key): value
            for key, value in sorted(given.items(), key=lambda item: "/" not in item[0])
        }
        return {name: value for name, value in named.items() if name and name not in self.pinned}

    def checked(self, option: str, values: list[Any]) -> list[Any]:
        return [checked_value(self.method.options[option], value) for value in values]


def curves_of(config: Config, experiment: Experiment) -> list[Curve]:
    curves: list[Curve] = []
    all_listed: list[ListedMethod] = []
    for dataset, own in sorted(experiment.datasets.items()):
        with at("methods"):
            methods = sorted({*(own.methods or experiment.methods or ())})
            if not methods:
                raise InputError("name at least one method")
            listed = [_listed(config, name) for name in methods]
        with at("datasets"):
            spec = resolved_dataset(config, dataset)
            source = entry(spec.base) if spec.base else {}
            if spec.graph or source.get("has_graph"):
                listed = [replace(method, has_given_graph=True) for method in listed]
        with at(f"datasets.{dataset}"):
            _check_keys(own, listed)
        all_listed += listed
        settings = Settings.model_construct(
            set=experiment.set | own.set,
            sweep=experiment.sweep | own.sweep,
            tune=experiment.tune | own.tune,
            train=own.train or experiment.train,
        )
        amounts = _amounts(settings, experiment, source)
        values = sum(map(len, settings.sweep.values())) or 1
        sizes = len(experiment.datasets), len(listed), len(amounts), values, experiment.repeat_count
        require_cells(math.prod(sizes), "this experiment")
        for method in listed:
            curves += _curves(dataset, method, settings, amounts, experiment)
    _check_keys(experiment, all_listed)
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


def _listed(config: Config, name: str, seen: tuple[str, ...] = ()) -> ListedMethod:
    if name not in config.methods or name in seen:
        if not set(name) & set("+.") and name not in names():
            raise InputError(unknown("method", name, [*names(), *config.methods]))
        return ListedMethod(name, Method.named(name))
    with at(name):
        own = config.methods[name]
        base = _listed(config, own.base, (*seen, name))
        pinned = checked(own.model_extra or {}, base.method.options)
        _check_keys(Settings(tune=own.tune), [base])
        grid = {k: v for k, v in base.grid.items() if k not in pinned} | own.tune
        pinned = {k: v for k, v in base.pinned.items() if k not in own.tune} | pinned
        if pinned.get("members"):
            pinned["members"] = {
                option: [checked({option: v}, base.method.graph_options)[option] for v in values]
                for option, values in pinned["members"].items()
            }
        return ListedMethod(name, base.method, pinned, grid, own.select or base.select)


def _check_keys(settings: Settings, listed: list[ListedMethod]) -> None:
    options = {name for each in listed for name in each.method.options if each.option_for(name)}
    for section in ("set", "sweep", "tune"):
        valid = options | ({"labeled"} if section != "tune" else set())
        for key in getattr(settings, section):
            if valid.isdisjoint(key.split("/")) or ("/" in key and "labeled" in key):
                raise InputError(
                    f"{section}: no listed method has it: {unknown('option', key, valid)}"
                )
            # In a key such as `t/mu`, each name must be an option of some method, listed or not.
            if strays := set(key.split("/")) - valid:
                known = valid.union(*(find(name).options for name in names()))
                if strays - known:
                    raise InputError(f"{section}: {unknown('option', min(strays - known), known)}")
    if "side" in settings.tune:
        raise InputError("tune: `side` is supervision, like `labeled`, so it cannot be tuned")


def _amounts(settings: Settings, experiment: Experiment, source: Entry) -> list[Amount]:
    """The numbers of labels at which options other than `labeled` are swept."""
    official = experiment.splits == "official"
    published = source.get("official", {"labeled": [10, 100], "repeats": 12})
    counts, repeats = published["labeled"], published["repeats"]
    with at("labeled"):
        default = counts[-1] if official else DEFAULT_LABELED
        amounts = [as_amount(a) for a in as_values(settings.set.get("labeled", default))]
        used = [as_amount(a) for a in settings.sweep.get("labeled", [])]
    used += [] if list(settings.sweep) == ["labeled"] else amounts
    if official and (
        set(used) - set(counts) or settings.train or experiment.repeat_count > repeats
    ):
        raise InputError(
            f"splits: the official splits have `labeled` {' or '.join(map(str, counts))}, "
            f"`repeats` up to {repeats}, and no `train`"
        )
    if experiment.splits == "group" and settings.train is None:
        raise InputError("splits: `group` needs `train`, the number or share of groups to train on")
    if (few := experiment.tune_at) is not None:
        for amount in used:
            is_smaller = (as_position(amount) or 0) < (as_position(few) or 0)
            if is_smaller or type(amount) is not type(few) or (official and amount != few):
                raise InputError(f"tune_at: tuning at {few} would see labels that {amount} hides")
    return amounts


def _curves(
    dataset: str,
    listed: ListedMethod,
    settings: Settings,
    amounts: list[Amount],
    experiment: Experiment,
) -> Iterator[Curve]:
    with at("set"):
        fixed = checked(listed.own_part(settings.set), listed.method.options) | listed.pinned
    with at("tune"):
        asked = listed.own_part(settings.tune) | listed.own_part(listed.grid)
        grid = {name: listed.checked(name, asked[name]) for name in sorted(asked)}
        require_cells(math.prod(map(len, grid.values())), "this grid")

    def curve(axis: str, points: list[tuple[str, Amount, Options]], swept: str = "") -> Curve:
        tuning = Tuning(
            grid={name: values for name, values in grid.items() if name != swept},
            select=listed.select or experiment.select,
            search=experiment.search,
            labeled=experiment.tune_at,
        )
        return Curve(
            dataset,
            listed.name,
            listed.method,
            axis,
            [Condition(value=v, labeled=a, options=fixed | own) for v, a, own in points],
            tuning if tuning.grid else None,
            settings.train,
            listed.has_given_graph,
        )

    is_flat = not settings.sweep  # a method that lacks an axis is a flat line on it
    for axis, values in sorted(settings.sweep.items()):
        if axis == "labeled":
            yield curve(axis, [(as_text(amount), amount, {}) for amount in map(as_amount, values)])
        elif own := listed.own_part({axis: values}):
            (option,) = own
            with at("sweep"):
                pairs = zip(map(as_text, values), listed.checked(option, values), strict=True)
            yield curve(
                axis, [(text, a, {option: v}) for text, v in pairs for a in amounts], option
            )
        else:
            is_flat = True
    if is_flat:
        yield curve(NO_SWEEP, [("", amount, {}) for amount in amounts])

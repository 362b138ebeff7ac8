"""An experiment as curves: each is one method on one dataset along one axis."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from lapweave._utils.errors import InputError, unknown
from lapweave.config.formatting import NO_SWEEP, as_position, as_text
from lapweave.config.numbers import as_amount, as_values, require_cells
from lapweave.config.schema import Config, Experiment, Settings, Variant
from lapweave.config.validation import at, resolved_dataset
from lapweave.core.method import Method
from lapweave.core.option_checks import checked, checked_value
from lapweave.core.options import Options
from lapweave.core.registry import find, names

DEFAULT_LABELED = 5
SEARCH_OPTIONS = frozenset(["k", "mutual", "metric", "within_groups", "t", "t_scale", "self_tuned"])


@dataclass(frozen=True)
class Cell:
    """One point of a curve, which is run on every repeat."""

    value: str
    labeled: int | str
    options: Options


@dataclass(frozen=True)
class Curve:
    dataset: str
    name: str
    method: Method
    sweep: str
    cells: list[Cell]
    tune: dict[str, list[Any]]
    select: str
    train: int | str | None


@dataclass(frozen=True)
class Entrant:
    name: str
    method: Method
    variant: Variant
    pinned: Options

    unused: frozenset[str] = frozenset()  # options that mean nothing on this dataset

    def having(self, key: str) -> str | None:
        """The option that a key such as `k` or `t/mu` means for this method."""
        options = self.method.options.keys() - self.unused
        return next((name for name in key.split("/") if name in options), None)

    def on_own_graph(self) -> "Entrant":
        if self.method.regularizer and self.method.regularizer.takes_graph:
            return replace(self, unused=SEARCH_OPTIONS)
        return self

    def taking(self, given: dict[str, Any]) -> dict[str, Any]:
        named = {
            self.having(key): value
            for key, value in sorted(given.items(), key=lambda kv: "/" not in kv[0])
        }
        return {name: value for name, value in named.items() if name and name not in self.pinned}

    def each(self, option: str, values: list[Any]) -> list[Any]:
        return [checked_value(self.method.options[option], value) for value in values]


def repeats_of(experiment: Experiment) -> int:
    return experiment.repeats or (12 if experiment.splits == "official" else 10)


def curves_of(config: Config, experiment: Experiment) -> list[Curve]:
    curves, everyone = list[Curve](), list[Entrant]()
    for dataset, own in sorted(experiment.datasets.items()):
        with at("methods"):
            entrants = [
                _entrant(config, name)
                for name in sorted({*(own.methods or experiment.methods or ())})
            ]
            if not entrants:
                raise InputError("name at least one method")
        with at("datasets"):
            if "graph" in resolved_dataset(config, dataset):
                entrants = [entrant.on_own_graph() for entrant in entrants]
        with at(f"datasets.{dataset}"):
            _check_keys(own, entrants)
        everyone += entrants
        merged = {
            key: getattr(experiment, key) | getattr(own, key) for key in ("set", "sweep", "tune")
        }
        settings = Settings.model_construct(**merged, train=own.train or experiment.train)
        amounts = _amounts(settings, experiment)
        values = sum(map(len, settings.sweep.values())) or 1
        count = (
            len(experiment.datasets)
            * len(entrants)
            * len(amounts)
            * values
            * repeats_of(experiment)
        )
        require_cells(count, "this experiment")
        for entrant in entrants:
            curves += _curves(dataset, entrant, settings, amounts, experiment.select)
    _check_keys(experiment, everyone)
    return curves


def _entrant(config: Config, name: str, seen: tuple[str, ...] = ()) -> Entrant:
    if name not in config.methods or name in seen:
        if not set(name) & set("+.") and name not in names():
            raise InputError(unknown("method", name, [*names(), *config.methods]))
        return Entrant(name, Method.named(name), Variant(base=name), {})
    with at(name):
        own = config.methods[name]
        base = _entrant(config, own.base, (*seen, name))
        pinned = checked(own.model_extra or {}, base.method.options)
        _check_keys(Settings(tune=own.tune), [base])
        tune = {k: v for k, v in base.variant.tune.items() if k not in pinned} | own.tune
        pinned = {k: v for k, v in base.pinned.items() if k not in own.tune} | pinned
        if "members" in pinned:
            members = (pinned["members"] or {}).items()
            pinned["members"] = {
                k: [checked({k: v}, base.method.graph_options)[k] for v in vs] for k, vs in members
            }
        variant = Variant(base=own.base, tune=tune, select=own.select or base.variant.select)
        return Entrant(name, base.method, variant, pinned)


def _check_keys(settings: Settings, entrants: list[Entrant]) -> None:
    options = {
        name for entrant in entrants for name in entrant.method.options if entrant.having(name)
    }
    for section in ("set", "sweep", "tune"):
        valid = options | ({"labeled"} if section != "tune" else set())
        for key in getattr(settings, section):
            if valid.isdisjoint(key.split("/")) or ("/" in key and "labeled" in key):
                raise InputError(
                    f"{section}: no listed method has it: {unknown('option', key, valid)}"
                )
            # The other half of `t/mu` may have no taker here, but must be some method's option.
            if strays := set(key.split("/")) - valid:
                known = valid.union(*(find(name).options for name in names()))
                for stray in strays - known:
                    raise InputError(f"{section}: {unknown('option', stray, known)}")
    if "side" in settings.tune:
        raise InputError("tune: `side` is supervision, like `labeled`, so it cannot be tuned")


def _amounts(settings: Settings, experiment: Experiment) -> list[int | str]:
    """The amounts of labels around which the other axes are varied."""
    official = experiment.splits == "official"
    with at("labeled"):
        default = 100 if official else DEFAULT_LABELED
        amounts = [as_amount(a) for a in as_values(settings.set.get("labeled", default))]
        used = [as_amount(a) for a in settings.sweep.get("labeled", [])]
    used += [] if list(settings.sweep) == ["labeled"] else amounts
    if official and (set(used) - {10, 100} or settings.train or repeats_of(experiment) > 12):
        raise InputError("splits: the 12 official splits have `labeled` 10 or 100, and no `train`")
    if experiment.splits == "group" and settings.train is None:
        raise InputError("splits: `group` needs `train`, the number or share of groups to train on")
    if (small := experiment.tune_at) is not None:
        for amount in used:
            nested = type(amount) is type(small) and (as_position(amount) or 0) >= (
                as_position(small) or 0
            )
            if not nested or (official and amount != small):
                raise InputError(f"tune_at: tuning at {small} would see labels that {amount} hides")
    return amounts


def _curves(
    dataset: str, entrant: Entrant, settings: Settings, amounts: list[int | str], select: str
) -> Iterator[Curve]:
    own_grid = entrant.taking(entrant.variant.tune)
    with at("set"):
        fixed = checked(entrant.taking(settings.set), entrant.method.options) | entrant.pinned
    with at("tune"):
        grid = {
            name: entrant.each(name, values)
            for name, values in (entrant.taking(settings.tune) | own_grid).items()
        }
        require_cells(math.prod(map(len, grid.values())), "this grid")

    def curve(sweep: str, cells: list[Cell], swept: str | None = None) -> Curve:
        tune = {name: grid[name] for name in sorted(grid) if name != swept}
        how = entrant.variant.select or select
        return Curve(dataset, entrant.name, entrant.method, sweep, cells, tune, how, settings.train)

    unswept = not settings.sweep
    for axis, values in sorted(settings.sweep.items()):
        if axis == "labeled":
            yield curve(axis, [Cell(as_text(as_amount(v)), as_amount(v), fixed) for v in values])
        elif not (taken := entrant.taking({axis: values})):
            unswept = True  # the method is a flat line on this axis
        else:
            with at("sweep"):
                (option,) = taken
                pairs = list(zip(values, entrant.each(option, values), strict=True))
            cells = [
                Cell(as_text(given), a, fixed | {option: v}) for given, v in pairs for a in amounts
            ]
            yield curve(axis, cells, option)
    if unswept:
        yield curve(NO_SWEEP, [Cell("", amount, fixed) for amount in amounts])

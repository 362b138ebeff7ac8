"""An experiment's methods as its config names them, and which of its keys each one takes."""

from dataclasses import dataclass, field
from typing import Any, Literal

from lapweave._utils.errors import InputError, unknown
from lapweave.config.formatting import LABEL_NOISE
from lapweave.config.schema import Config, Settings
from lapweave.config.validation import at
from lapweave.core.method import Method
from lapweave.core.option_checks import checked, checked_value
from lapweave.core.options import Options
from lapweave.core.registry import find, names

LABEL_KEYS = {"labeled", LABEL_NOISE}  # set and swept as options are, but they apply to all methods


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


def listed_method(config: Config, name: str, seen: tuple[str, ...] = ()) -> ListedMethod:
    if name not in config.methods or name in seen:
        if not set(name) & set("+.") and name not in names():
            raise InputError(unknown("method", name, [*names(), *config.methods]))
        return ListedMethod(name, Method.named(name))
    with at(name):
        own = config.methods[name]
        base = listed_method(config, own.base, (*seen, name))
        pinned = checked(own.model_extra or {}, base.method.options)
        check_keys(Settings(tune=own.tune), [base])
        grid = {k: v for k, v in base.grid.items() if k not in pinned} | own.tune
        pinned = {k: v for k, v in base.pinned.items() if k not in own.tune} | pinned
        if pinned.get("members"):
            pinned["members"] = {
                option: [checked({option: v}, base.method.graph_options)[option] for v in values]
                for option, values in pinned["members"].items()
            }
        return ListedMethod(name, base.method, pinned, grid, own.select or base.select)


def check_keys(settings: Settings, listed: list[ListedMethod]) -> None:
    options = {name for each in listed for name in each.method.options if each.option_for(name)}
    if LABEL_NOISE in options and LABEL_NOISE in settings.set | settings.sweep | settings.joint:
        raise InputError(
            f"`{LABEL_NOISE}` makes labels wrong, but a listed method has an option of that name; "
            "rename the option, or fix it in a variant"
        )
    for section in ("set", "sweep", "joint", "tune"):
        valid = options | (LABEL_KEYS if section != "tune" else set())
        for key in getattr(settings, section):
            if valid.isdisjoint(key.split("/")) or ("/" in key and LABEL_KEYS & {*key.split("/")}):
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

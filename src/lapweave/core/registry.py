"""The parts that methods are made of. Each is one decorated function in a file of its name."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, TypeVar

from lapweave._utils.errors import InputError, cause_of, unknown
from lapweave._utils.locations import PACKAGE

F = TypeVar("F", bound=Callable[..., Any])
Kind = Literal["regularizer", "modifier", "learner"]
FOLDERS = ("regularizers", "modifiers", "learners", "baselines")


@dataclass(frozen=True, eq=False)
class Part:
    name: str
    kind: Kind
    function: Callable[..., Any]
    takes_graph: bool = False
    takes_pairs: bool = False
    matrix: Literal["needed", "optional", "unused"] = "unused"
    batched: bool = False
    validate: Callable[..., Any] | None = None
    options_of: Callable[..., Any] | None = None
    source: str = field(default="", repr=False)
    plugin: str | None = None  # the config's file that registered it

    @cached_property
    def options(self) -> dict[str, inspect.Parameter]:
        return keyword_options(self.options_of or self.function)

    @property
    def is_built_in(self) -> bool:
        return self.name in _built_in()

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.function) or "").split("\n\n")[0].replace("\n", " ")


_parts: dict[str, Part] = {}


def regularizer(name: str, *, takes_graph: bool = False) -> Callable[[F], F]:
    """Register `function(X, neighbors, *, options) -> matrix`.

    With `takes_graph`, a user's own graph arrives as `neighbors.given`, and X may be None.
    """
    return _registering(name, "regularizer", takes_graph=takes_graph)


def modifier(name: str, *, takes_pairs: bool = False) -> Callable[[F], F]:
    """Register `function(graph, supervision, *, options) -> graph`, which runs per split."""
    return _registering(name, "modifier", takes_pairs=takes_pairs)


def learner(
    name: str,
    *,
    matrix: Literal["needed", "optional", "unused"] = "needed",
    batched: bool = False,
    validate: Callable[..., Any] | None = None,
    options_of: Callable[..., Any] | None = None,
) -> Callable[[F], F]:
    """Register `function(graph, y, *, options) -> scores or Fit`.

    `y` holds each of the classes 0 to c - 1, and -1 for unlabeled points; scores are n by c.
    A `batched` learner takes a row of labels per split and returns a result for each.
    `validate(graph, y, settings)` may give each setting's out-of-sample scores on the labeled
    points faster than cross-validation would, or None to decline. A learner that passes its
    options on names their taker as `options_of`.
    """
    return _registering(
        name, "learner", matrix=matrix, batched=batched, validate=validate, options_of=options_of
    )


def _registering(name: str, kind: Kind, **traits: Any) -> Callable[[F], F]:
    def register(function: F) -> F:
        source = inspect.unwrap(function).__code__.co_filename
        if not name.isidentifier():
            raise InputError(f"a method's name must be letters, digits and _; got {name!r}")
        built_in = _built_in().get(name)
        if built_in not in (None, function.__module__):
            raise InputError(f"{source} names a method {name!r}, which lapweave already has")
        _parts[name] = Part(name, kind, function, source=source, **traits)
        return function

    return register


def keyword_options(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(function, eval_str=True).parameters
    return {name: p for name, p in parameters.items() if p.kind is p.KEYWORD_ONLY}


@cache
def _built_in() -> dict[str, str]:
    files = (file for folder in FOLDERS for file in (PACKAGE / "methods" / folder).glob("[!_]*.py"))
    return {file.stem: f"lapweave.methods.{file.parent.name}.{file.stem}" for file in sorted(files)}


def names() -> list[str]:
    return list(_built_in() | _parts)


def find(name: str) -> Part:
    if name not in _parts and name in (built_in := _built_in()):
        import_module(built_in[name])
    if name not in _parts:
        raise InputError(unknown("method", name, names()))
    return _parts[name]


def load_plugins(paths: list[str]) -> None:
    """Run users' files, which register their parts."""
    homes: dict[str, str] = {}
    for path in paths:
        before = dict(_parts)
        _run(Path(path))
        for name, part in _parts.items():
            if part is before.get(name) or part.is_built_in:
                continue
            if homes.setdefault(name, part.source) != part.source:
                raise InputError(f"{homes[name]} and {path} both name a method {name!r}")
            _parts[name] = replace(part, plugin=path)


def _run(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"the plugin {path} does not exist")
    module = ModuleType(f"lapweave_plugin_{path.stem}")
    module.__file__, sys.modules[module.__name__] = str(path.resolve()), module
    sys.path.append(str(path.resolve().parent))  # for the helper files beside it
    try:
        exec(compile(path.read_bytes(), module.__file__, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"the plugin {path} failed: {cause_of(error)}") from error

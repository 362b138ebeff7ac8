"""Registering decorated functions by name, and finding them. Each kind has its own namespace."""

import inspect
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from lapweave._utils.errors import FATAL, InputError, cause_of, unknown
from lapweave._utils.locations import PACKAGE

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True, eq=False)
class Registered:
    """A registered function. Subclasses add the keywords that its decorator was given."""

    name: str
    kind: str
    function: Callable[..., Any]
    source: str
    plugin: str | None = None  # the config's file that registered it
    is_built_in: bool = False

    @cached_property
    def options(self) -> dict[str, inspect.Parameter]:
        return keyword_options(self.function)

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.function) or "").split("\n\n")[0].replace("\n", " ")

    def __str__(self) -> str:
        """What a message calls it, with the place of its definition."""
        line = inspect.unwrap(self.function).__code__.co_firstlineno
        return f"the {self.kind} {self.name!r} ({Path(self.source).name}, line {line})"

    @contextmanager
    def explaining_errors(self, occasion: str = "") -> Iterator[None]:
        """Turn an error in the block into a message that names this function and the line."""
        try:
            yield
        except FATAL:
            raise
        except (Exception, SystemExit) as error:
            kind = type(error) if isinstance(error, InputError) else InputError
            raise kind(f"{self} {occasion}".strip() + f": {cause_of(error)}") from error

    def call_seeded(self, *arguments: Any, **options: Any) -> Any:
        """Call it so that even code that takes no seed gives the same result each time."""
        random.seed(0)
        np.random.seed(0)
        return self.function(*arguments, **deepcopy(options))


R = TypeVar("R", bound=Registered)


@dataclass(eq=False)
class Namespace(Generic[R]):
    what: str  # such as "method", for messages
    record: type[R]
    folders: tuple[str, ...] = ()  # of methods/, where each built-in has a file of its name
    is_reserved: Callable[[str], bool] = lambda name: False  # whether lapweave has a use for it
    found: dict[str, R] = field(default_factory=dict)

    def __post_init__(self) -> None:
        NAMESPACES.append(self)

    @cached_property
    def _modules(self) -> dict[str, str]:
        folders = (PACKAGE / "methods" / folder for folder in self.folders)
        files = sorted(file for folder in folders for file in folder.glob("[!_]*.py"))
        return {file.stem: f"lapweave.methods.{file.parent.name}.{file.stem}" for file in files}

    def registering(self, name: str, kind: str | None = None, **facts: Any) -> Callable[[F], F]:
        """A decorator that registers its function, and returns it unchanged."""
        if not isinstance(name, str):
            raise InputError(f'the decorator needs a name, as in @{kind or self.what}("mine")')
        if not name.isidentifier():
            raise InputError(f"the {self.what}'s name must be letters, digits and _; got {name!r}")

        def register(function: F) -> F:
            source = inspect.unwrap(function).__code__.co_filename
            is_built_in = self._modules.get(name) == function.__module__
            if not is_built_in and (name in self._modules or self.is_reserved(name)):
                raise InputError(f"{source} names its {self.what} {name!r}, which lapweave has")
            given = name, kind or self.what, function, source
            self.found[name] = self.record(*given, is_built_in=is_built_in, **facts)
            return function

        return register

    def names(self) -> list[str]:
        return list(self._modules | self.found)

    def find(self, name: str) -> R:
        if name not in self.found and name in self._modules:
            import_module(self._modules[name])
        if name not in self.found:
            raise InputError(unknown(self.what, name, self.names()))
        return self.found[name]


NAMESPACES: list[Namespace[Any]] = []


def keyword_options(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(function, eval_str=True).parameters
    return {name: p for name, p in parameters.items() if p.kind is p.KEYWORD_ONLY}

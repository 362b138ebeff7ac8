"""The parts of methods, and the acquisitions: each a decorated function in a file of its name."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib import import_module
from math import inf
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, TypedDict, TypeVar, Unpack

from lapweave._utils.errors import InputError, cause_of, unknown
from lapweave._utils.locations import PACKAGE

F = TypeVar("F", bound=Callable[..., Any])
Kind = Literal["regularizer", "modifier", "learner", "acquisition"]
FOLDERS = ("regularizers", "modifiers", "learners", "baselines")


class Facts(TypedDict, total=False):
    """What any part may declare about itself, as keywords of its decorator.

    Attributes
    ----------
    dense_up_to : float, default 0
        It holds n by n matrices on up to this many points, or `math.inf` if always. A job's
        request for memory and time follows from this.
    bytes_per_point : int, default 0
        The memory that it needs besides.
    max_points : float, default inf
        On more points it fails at once, with a message.
    records : tuple of str, default ()
        The keys of its notes that figures and claims may name as a `metric`.
    """

    dense_up_to: float
    bytes_per_point: int
    max_points: float
    records: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Part:
    """A registered function, with the keywords that its decorator was given."""

    name: str
    kind: Kind
    function: Callable[..., Any]
    source: str
    plugin: str | None = None  # the config's file that registered it
    dense_up_to: float = 0
    bytes_per_point: int = 0
    max_points: float = inf
    records: tuple[str, ...] = ()
    takes_graph: bool = False
    weight_options: tuple[str, ...] = ()
    takes_pairs: bool = False
    builds_matrices: bool = False
    matrix: Literal["needed", "optional", "unused"] = "unused"
    batched: bool = False
    takes_class_sizes: bool = False
    validate: Callable[..., Any] | None = None
    options_of: Callable[..., Any] | None = None

    @cached_property
    def options(self) -> dict[str, inspect.Parameter]:
        return keyword_options(self.options_of or self.function)

    @property
    def is_built_in(self) -> bool:
        return self.name in _built_in(self.kind == "acquisition")

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.function) or "").split("\n\n")[0].replace("\n", " ")


_parts: dict[str, Part] = {}
_acquisitions: dict[str, Part] = {}  # apart, since they are no part of a method's name


def regularizer(
    name: str,
    *,
    takes_graph: bool = False,
    weight_options: tuple[str, ...] = (),
    **facts: Unpack[Facts],
) -> Callable[[F], F]:
    """Register `function(X, neighbors, *, options)`, which returns a regularizer's matrix.

    X is n by d, with each distinct row once. `neighbors.indices` and `neighbors.distances`
    (squared) are n by k, and `neighbors.scale` is the mean of the distances. The matrix is n by n,
    symmetric and positive semi-definite. The function's keyword-only parameters are its options.

    Parameters
    ----------
    name : str
        Its name in a config: letters, digits and underscores.
    takes_graph : bool, default False
        Whether it can use a given graph, which arrives as `neighbors.given`. X may then be None.
    weight_options : tuple of str, default ()
        The options that turn distances into edge weights, and so mean nothing for a given graph.
    **facts
        `dense_up_to`, `bytes_per_point`, `max_points` and `records`; see `Facts`.

    Returns
    -------
    callable
        A decorator that registers the function, and returns it unchanged.

    Examples
    --------
    >>> import numpy as np
    >>> from scipy.sparse.csgraph import laplacian
    >>> from lapweave import build_matrix, regularizer
    >>> @regularizer("unweighted")
    ... def unweighted(X, neighbors):
    ...     W = neighbors.edges(np.ones(neighbors.indices.shape))
    ...     return laplacian(W.maximum(W.T))
    >>> build_matrix("unweighted", [[0], [1], [3]], k=1).diagonal()
    array([1., 2., 1.])
    >>> from lapweave.core.registry import unregister
    >>> unregister("unweighted")
    """
    own = {"takes_graph": takes_graph, "weight_options": weight_options}
    return _registering(name, "regularizer", **own, **facts)


def modifier(
    name: str, *, takes_pairs: bool = False, builds_matrices: bool = False, **facts: Unpack[Facts]
) -> Callable[[F], F]:
    """Register `function(graph, supervision, *, options)`, which returns a graph for one split.

    `graph` is a `Graph`, and `graph.edited(L)` gives one with another n by n matrix. `supervision`
    is a `Supervision`. The function's keyword-only parameters are its options.

    Parameters
    ----------
    name : str
        Its name in a config, as in `lap+name+kls`.
    takes_pairs : bool, default False
        Whether it uses `supervision.pairs`, the must-link and cannot-link pairs.
    builds_matrices : bool, default False
        Whether it varies the regularizer's options, so that no matrix can be stored beforehand.
    **facts
        `dense_up_to`, `bytes_per_point`, `max_points` and `records`; see `Facts`.

    Returns
    -------
    callable
        A decorator that registers the function, and returns it unchanged.

    Examples
    --------
    >>> from lapweave import TransductiveClassifier, modifier
    >>> @modifier("squared")
    ... def squared(graph, supervision):
    ...     return graph.edited(graph.L @ graph.L)
    >>> model = TransductiveClassifier("lap+squared")
    >>> model.fit([[0], [1], [8], [9]], [0, -1, -1, 1]).transduction_
    array([0, 0, 1, 1])
    >>> from lapweave.core.registry import unregister
    >>> unregister("squared")
    """
    own = {"takes_pairs": takes_pairs, "builds_matrices": builds_matrices}
    return _registering(name, "modifier", **own, **facts)


def learner(
    name: str,
    *,
    matrix: Literal["needed", "optional", "unused"] = "needed",
    batched: bool = False,
    takes_class_sizes: bool = False,
    validate: Callable[..., Any] | None = None,
    options_of: Callable[..., Any] | None = None,
    **facts: Unpack[Facts],
) -> Callable[[F], F]:
    """Register `function(graph, y, *, options)`, which returns n by c scores, or a `Fit`.

    `graph.X` is the n by d features and `graph.L` the regularizer's n by n matrix. `y` has n
    labels: each of the classes 0 to c - 1, and -1 for unlabeled points. All three are read-only.
    The function's keyword-only parameters are its options.

    Parameters
    ----------
    name : str
        Its name in a config, as in `lap+name`.
    matrix : {"needed", "optional", "unused"}, default "needed"
        Whether it uses `graph.L`. If it does and no regularizer is named, `lap` is used.
    batched : bool, default False
        Whether `y` is splits by n, with a result for each row.
    takes_class_sizes : bool, default False
        Whether its option `class_sizes` is that of `poisson_mbo`. Given numbers and "oracle" then
        arrive as a list with a number for each class in `y`.
    validate : callable, optional
        `validate(graph, y, settings)` gives each setting's out-of-sample scores on the labeled
        points, if there is a faster way than cross-validation. It may return None to decline.
    options_of : callable, optional
        If the learner passes `**options` on, the function whose keywords they are.
    **facts
        `dense_up_to`, `bytes_per_point`, `max_points` and `records`; see `Facts`.

    Returns
    -------
    callable
        A decorator that registers the function, and returns it unchanged.

    Examples
    --------
    >>> import numpy as np
    >>> from lapweave import TransductiveClassifier, learner
    >>> @learner("one_step")
    ... def one_step(graph, y):
    ...     return -(graph.L @ (y[:, None] == np.arange(y.max() + 1)))
    >>> model = TransductiveClassifier(learner="one_step", k=1)
    >>> model.fit([[0], [1], [8], [9]], [0, -1, -1, 1]).transduction_
    array([0, 0, 1, 1])
    >>> from lapweave.core.registry import unregister
    >>> unregister("one_step")
    """
    own = {"matrix": matrix, "batched": batched, "validate": validate, "options_of": options_of}
    return _registering(name, "learner", takes_class_sizes=takes_class_sizes, **own, **facts)


def acquisition(name: str, **facts: Unpack[Facts]) -> Callable[[F], F]:
    """Register `function(query, *, options)`, which returns the rows to label next, best first.

    `query` is a `Query`. The answer is `query.n` different rows of `query.candidates`. The
    function's keyword-only parameters are its options.

    Parameters
    ----------
    name : str
        Its name in a config, and in `suggest`.
    **facts
        `dense_up_to`, `bytes_per_point` and `max_points`; see `Facts`.

    Returns
    -------
    callable
        A decorator that registers the function, and returns it unchanged.

    Examples
    --------
    >>> from lapweave import acquisition, suggest
    >>> @acquisition("largest")
    ... def largest(query):
    ...     return query.best(query.points.X.sum(axis=1))
    >>> suggest([[0], [9], [4], [1]], n=2, acquisition="largest").tolist()
    [1, 2]
    >>> from lapweave.core.registry import unregister
    >>> unregister("largest")
    """
    return _registering(name, "acquisition", **facts)


def _registering(name: str, kind: Kind, **facts: Any) -> Callable[[F], F]:
    def register(function: F) -> F:
        source = inspect.unwrap(function).__code__.co_filename
        if not name.isidentifier():
            raise InputError(f"a method's name must be letters, digits and _; got {name!r}")
        built_in = _built_in(kind == "acquisition").get(name)
        if built_in not in (None, function.__module__):
            raise InputError(f"{source} names {_called(kind)} {name!r}, which lapweave already has")
        registered = _acquisitions if kind == "acquisition" else _parts
        registered[name] = Part(name, kind, function, source, **facts)
        return function

    return register


def _called(kind: Kind) -> str:
    return "an acquisition" if kind == "acquisition" else "a method"


def keyword_options(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(function, eval_str=True).parameters
    return {name: p for name, p in parameters.items() if p.kind is p.KEYWORD_ONLY}


@cache
def _built_in(acquisitions: bool = False) -> dict[str, str]:
    folders = ("acquisitions",) if acquisitions else FOLDERS
    files = (file for folder in folders for file in (PACKAGE / "methods" / folder).glob("[!_]*.py"))
    return {file.stem: f"lapweave.methods.{file.parent.name}.{file.stem}" for file in sorted(files)}


def names() -> list[str]:
    return list(_built_in() | _parts)


def find(name: str) -> Part:
    if name not in _parts and name in (built_in := _built_in()):
        import_module(built_in[name])
    if name not in _parts:
        raise InputError(unknown("method", name, names()))
    return _parts[name]


def acquisition_names() -> list[str]:
    return list(_built_in(acquisitions=True) | _acquisitions)


def find_acquisition(name: str) -> Part:
    if name not in _acquisitions and name in (built_in := _built_in(acquisitions=True)):
        import_module(built_in[name])
    if name not in _acquisitions:
        raise InputError(unknown("acquisition", name, acquisition_names()))
    return _acquisitions[name]


def unregister(name: str) -> None:
    """Remove a part that a plugin or an example registered."""
    del (_parts if name in _parts else _acquisitions)[name]


def load_plugins(paths: list[str]) -> None:
    """Run users' files, which register their parts."""
    sources: dict[str, str] = {}
    for path in paths:
        before = {*_parts.values(), *_acquisitions.values()}
        _run(Path(path))
        for registered in _parts, _acquisitions:
            for name, part in registered.items():
                if part in before or part.is_built_in:
                    continue
                called = f"{_called(part.kind)} {name!r}"
                if sources.setdefault(called, part.source) != part.source:
                    raise InputError(f"{sources[called]} and {path} both name {called}")
                registered[name] = replace(part, plugin=path)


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

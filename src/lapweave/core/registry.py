"""The parts of methods, and the acquisitions: each a decorated function in a file of its name."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any, Literal, TypedDict, Unpack

from lapweave._utils.errors import NotApplicable
from lapweave.core.namespaces import NAMESPACES, F, Namespace, Registered, keyword_options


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
        On more points it raises `NotApplicable` at once, so a benchmark skips it.
    records : tuple of str, default ()
        The keys of its notes that figures and claims may name as a `metric`.
    """

    dense_up_to: float
    bytes_per_point: int
    max_points: float
    records: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Part(Registered):
    """A part of a method, or an acquisition."""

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
    gives_probabilities: bool | Callable[..., bool] = False  # or a function of its options
    validate: Callable[..., Any] | None = None
    options_of: Callable[..., Any] | None = None

    @cached_property
    def options(self) -> dict[str, inspect.Parameter]:
        return keyword_options(self.options_of or self.function)

    def require_size(self, points: int) -> None:
        if points > self.max_points:
            raise NotApplicable(f"{self.name} takes at most {self.max_points:,} points")


METHODS = Namespace("method", Part, ("regularizers", "modifiers", "learners", "baselines"))
ACQUISITIONS = Namespace("acquisition", Part, ("acquisitions",))
names, find = METHODS.names, METHODS.find
acquisition_names, find_acquisition = ACQUISITIONS.names, ACQUISITIONS.find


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
    return METHODS.registering(name, "regularizer", **own, **facts)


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
    return METHODS.registering(name, "modifier", **own, **facts)


def learner(
    name: str,
    *,
    matrix: Literal["needed", "optional", "unused"] = "needed",
    batched: bool = False,
    takes_class_sizes: bool = False,
    gives_probabilities: bool = False,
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
    gives_probabilities : bool, default False
        Whether its scores are meant as class probabilities. Metrics such as `log_loss` then judge
        them as they are, and do not calibrate them first.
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
    own |= {"takes_class_sizes": takes_class_sizes, "gives_probabilities": gives_probabilities}
    return METHODS.registering(name, "learner", **own, **facts)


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
    return ACQUISITIONS.registering(name, **facts)


def unregister(name: str) -> None:
    """Remove what a plugin or an example registered under this name, of whatever kind."""
    for namespace in NAMESPACES:
        if name in namespace.found and not namespace.found[name].is_built_in:
            del namespace.found[name]

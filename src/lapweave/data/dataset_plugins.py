"""Users' datasets that a function makes or reads."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse

from lapweave._utils.errors import InputError, require_known
from lapweave.core.labels import parse_labels, without_marks
from lapweave.core.namespaces import F, Namespace, Registered
from lapweave.core.option_checks import checked
from lapweave.data.catalog.entries import catalog
from lapweave.data.dataset import Items
from lapweave.data.io.label_arrays import label_texts
from lapweave.data.spec import DatasetSpec
from lapweave.numerics.arrays import as_edge_weights, as_features, as_matrix

KEYS = ("X", "y", "graph", "groups", "ids")


@dataclass(frozen=True, eq=False)
class PluginDataset(Registered):
    has_graph: bool = False


PLUGIN_DATASETS = Namespace("dataset", PluginDataset, is_reserved=lambda name: name in catalog())


def dataset(name: str, *, has_graph: bool = False) -> Callable[[F], F]:
    """Register `function(*, options)`, which returns a dataset's features and labels, `X, y`.

    X is n by d, dense or sparse, or n gray images. `y` has n labels, which are read as those of a
    file are: None, NaN and a blank mean no label. The function may instead return a dict with `X`,
    `y`, and any of `groups` (n names, for `splits: group`), `ids` (n names) and `graph`. Its
    keyword-only parameters are its options, which a config sets in `plugin_options`.

    Parameters
    ----------
    name : str
        Its name in a config.
    has_graph : bool, default False
        Whether it returns a `graph`, an n by n matrix of edge weights. X may then be left out.

    Returns
    -------
    callable
        A decorator that registers the function, and returns it unchanged.

    Examples
    --------
    >>> import numpy as np
    >>> from lapweave import dataset
    >>> @dataset("two_lines")
    ... def two_lines(*, points: int = 100):
    ...     y = np.arange(points) % 2
    ...     return np.column_stack([np.linspace(0, 9, points), y]), y
    >>> two_lines(points=4)[1]
    array([0, 1, 0, 1])
    >>> from lapweave.core.registry import unregister
    >>> unregister("two_lines")
    """
    return PLUGIN_DATASETS.registering(name, has_graph=has_graph)


def plugin_items(spec: DatasetSpec, around_plugin: AbstractContextManager[Any]) -> Items:
    plugin = PLUGIN_DATASETS.find(str(spec.plugin))
    with plugin.explaining_errors():
        with around_plugin:
            result = plugin.call_seeded(**checked(spec.plugin_options, plugin.options))
        parts = _named_parts(result)
        if ("graph" in parts) != plugin.has_graph:
            raise InputError("it must return a `graph` if, and only if, it has has_graph=True")
        return _items(parts, spec)


def _named_parts(result: Any) -> dict[str, Any]:
    if isinstance(result, tuple) and len(result) == 2:
        result = {"X": result[0], "y": result[1]}
    if not isinstance(result, Mapping):
        raise InputError(f"it must return `X, y` or a dict, not {type(result).__name__}")
    require_known("key", map(str, result), KEYS)
    parts = {key: value for key, value in result.items() if value is not None}
    if "y" not in parts or parts.keys().isdisjoint(["X", "graph"]):
        raise InputError("it must return the labels `y`, and `X` or a `graph`")
    return parts


def _items(parts: dict[str, Any], spec: DatasetSpec) -> Items:
    X, image_shape, edges = parts.get("X"), None, None
    if isinstance(X, np.ndarray) and X.ndim == 3:
        count, height, width = X.shape
        X, image_shape = X.reshape(count, -1), (height, width)
    if X is not None:
        X = as_features(X)
    n = np.shape(parts["graph"] if X is None else X)[0]
    if "graph" in parts:
        edges = as_edge_weights(as_matrix(parts["graph"], "its graph", n))
    y, ids, groups = (_texts(parts[k], k, n) if k in parts else [] for k in ("y", "ids", "groups"))
    if len(set(ids)) < len(ids):
        raise InputError("its `ids` are not all different")
    labels, notes = without_marks(parse_labels(y, spec.minus_one), spec.unlabeled)
    kind: Literal["nodes", "rows"] = "nodes" if X is None else "rows"
    content = np.empty((n, 0)) if X is None else X
    return Items(kind, content, labels, ids, groups, {}, image_shape, edges=edges, notes=notes)


def _texts(values: Any, key: str, n: int) -> list[str]:
    if not sparse.issparse(values) and (values := np.asarray(values)).dtype == object:
        values = np.array(["" if value is None else str(value) for value in values.ravel()])
    cells = label_texts(values, n)
    if len(cells) != n:
        raise InputError(f"it returned {n:,} points, but `{key}` has {len(cells):,} entries")
    return cells

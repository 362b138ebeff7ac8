"""Users' descriptors: functions that turn one image, mesh, window or row into features."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from lapweave._utils.errors import InputError
from lapweave._utils.memory import require_memory
from lapweave._utils.progress import progress
from lapweave.core.namespaces import F, Namespace, Registered
from lapweave.core.option_checks import checked
from lapweave.data.columns.column import Parsed
from lapweave.data.dataset import Items
from lapweave.data.spec import DatasetSpec
from lapweave.numerics.arrays import Array, Features, as_features, dense

DESCRIPTORS = Namespace("descriptor", Registered)


def descriptor(name: str) -> Callable[[F], F]:
    """Register `function(item, *, options)`, which returns one item's features as a vector.

    It sees one item at a time and no label, so nothing can leak through it. An image file is a
    height by width by 3 array in [0, 1]. A row of an array is a vector, or a matrix if it is an
    image. A table's row is a dict of its feature columns, with floats for numbers, booleans and
    dates (in days since 1970) and strings for the rest. A mesh is its triangles, t by 3 by 3, and
    a sensor window is steps by channels. The function's keyword-only parameters are its options,
    which a config sets in `descriptor_options`.

    Parameters
    ----------
    name : str
        What a dataset in a config gives as its `descriptor`.

    Returns
    -------
    callable
        A decorator that registers the function, and returns it unchanged.

    Examples
    --------
    >>> import numpy as np
    >>> from lapweave import descriptor
    >>> @descriptor("shades")
    ... def shades(image, *, bins: int = 16):
    ...     return np.histogram(image, bins, (0, 1))[0] / image.size
    >>> shades(np.zeros((4, 4, 3)), bins=2)
    array([1., 0.])
    >>> from lapweave.core.registry import unregister
    >>> unregister("shades")
    """
    return DESCRIPTORS.registering(name)


def plugin_features(
    items: Items, spec: DatasetSpec, around_plugin: AbstractContextManager[Any]
) -> Features:
    plugin = DESCRIPTORS.find(str(spec.descriptor))
    options = checked(spec.descriptor_options, plugin.options)
    item_at, n = _reader(items), len(items.labels)
    X = np.empty((n, 0))
    for row in progress(range(n), plugin.name):
        item = item_at(row)
        with plugin.explaining_errors(f"on item {items.ids[row]!r}"):
            with around_plugin:
                result = plugin.call_seeded(item, **options)
            vector = _as_vector(result)
            if row == 0:
                require_memory(8 * n * len(vector), "its features", "return fewer")
                X = np.empty((n, len(vector)))
            if len(vector) != X.shape[1]:
                raise InputError(f"it gave {len(vector)} features, and {X.shape[1]} before")
            X[row] = vector
    return as_features(X)


def _as_vector(result: Any) -> Array:
    vector = np.asarray(result)
    if vector.dtype.kind not in "biuf" or vector.ndim != 1 or not len(vector):
        found = f"{type(result).__name__} of {vector.dtype} with the shape {vector.shape}"
        raise InputError(f"it must return a vector of real numbers, not a {found}")
    if not np.isfinite(vector).all():
        raise InputError(f"its feature {np.isfinite(vector).argmin()} (from 0) is NaN or infinite")
    return vector


def _reader(items: Items) -> Callable[[int], Any]:
    """From a row's number to a copy of its item. The readers' libraries load only if needed."""
    content = items.content
    match items.kind:
        case "images":
            from lapweave.data.features.images import ImageReader

            reader = ImageReader(content)
            return lambda row: _as_levels(reader.open(content[row], "RGB"))
        case "meshes":
            from lapweave.data.features.meshes import read_triangles

            return lambda row: read_triangles(content[row])
        case "windows":
            from lapweave.data.features.sensors import read_window

            return lambda row: read_window(content[row])
        case "rows" if isinstance(content, Parsed):
            columns = list(zip(content.columns, content.values, strict=True))
            return lambda row: {c.name: values[row : row + 1].tolist()[0] for c, values in columns}
        case "rows":
            shape = items.image_shape or (-1,)
            return lambda row: np.array(dense(content[row : row + 1]), float).reshape(shape)
    raise InputError("a `descriptor` needs items to describe, and the data is only a graph")


def _as_levels(image: Any) -> Array:
    return image.astype(float) if isinstance(image, np.ndarray) else np.asarray(image) / 255

"""Features for a dataset's items. The mesh library is slow to import, so it loads on demand."""

from functools import partial
from pathlib import Path

import numpy as np

from lapweave._utils.errors import InputError, unknown
from lapweave.data.cache_folder import cache_folder
from lapweave.data.dataset import Items, view_slices
from lapweave.data.features import cnn, pixels, sensors
from lapweave.data.features.images import ImageReader, Scales
from lapweave.data.features.reuse import reused
from lapweave.data.spec import DatasetSpec
from lapweave.numerics.arrays import Array, Features, Labels, as_features

ONLY_DESCRIPTOR = {"rows": "pixels", "meshes": "d2", "windows": "sensors"}
THUMBNAILS = 10
THUMBNAIL_SIZE = 96


def describe(
    items: Items, spec: DatasetSpec, data_folder: Path | None, brightness: Scales | None = None
) -> tuple[Features | None, dict[str, slice]]:
    """The features, and the columns of each view. New images take the `brightness` of old ones."""
    X, views = items.content, items.views
    named = spec.feature_names
    if items.kind == "nodes":
        return None, {}
    if items.kind == "images":
        X, views = _side_by_side(_images(items, brightness, spec, data_folder))
    elif (source := spec.base or spec.plugin) and named not in ([], [ONLY_DESCRIPTOR[items.kind]]):
        raise InputError(f"{source} holds no image files, so `features` cannot be {named}")
    elif items.kind == "meshes":
        X = reused(lambda: _shape_distributions(items), items.content, "d2")
    elif items.kind == "windows":
        X = sensors.describe(items.content)
        views = view_slices({n: (v.stop - v.start) * sensors.PER_CHANNEL for n, v in views.items()})
    if isinstance(spec.views, list):
        if missing := set(spec.views) - views.keys():
            raise InputError(unknown("view", min(missing), views))
        X, views = _side_by_side({name: X[:, views[name]] for name in spec.views})
    return as_features(X), views


def _images(
    items: Items, brightness: Scales | None, spec: DatasetSpec, data_folder: Path | None
) -> dict[str, Array]:
    reader = ImageReader(items.content, brightness)
    cache = (data_folder or cache_folder()) / "activations"

    def by(name: str) -> Array:
        if name == "pixels":
            return pixels.describe(items.content, reader, spec.size)
        return cnn.describe(items.content, reader, model=name, cache=cache)

    return {
        name: reused(partial(by, name), items.content, name, "images", spec.size, brightness)
        for name in spec.feature_names or ["pixels"]
    }


def _shape_distributions(items: Items) -> Array:
    from lapweave.data.features import d2

    return d2.describe(items.content)


def _side_by_side(parts: dict[str, Array]) -> tuple[Array, dict[str, slice]]:
    return np.hstack(list(parts.values())), view_slices({n: X.shape[1] for n, X in parts.items()})


def thumbnails(items: Items, y: Labels) -> Array | None:
    """A picture of the first item in each of the first few classes."""
    rows = np.unique(y, return_index=True)[1][int(y.min() < 0) :][:THUMBNAILS]
    if not len(rows):
        return None
    if items.image_shape:
        return items.content[rows].reshape(-1, *items.image_shape)
    if items.kind == "images":
        files = [items.content[row] for row in rows]
        pictures = pixels.describe(files, ImageReader(files), THUMBNAIL_SIZE)
        return pictures.reshape(-1, THUMBNAIL_SIZE, THUMBNAIL_SIZE)
    if items.kind == "meshes":
        from lapweave.data.features.meshes import silhouette

        return np.array([silhouette(items.content[row], THUMBNAIL_SIZE) for row in rows])
    return None

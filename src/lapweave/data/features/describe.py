"""Features for a dataset's items. Each descriptor is imported only when it is used."""

from pathlib import Path
from typing import Any

import numpy as np

from lapweave._utils.errors import InputError, unknown
from lapweave.data.dataset import Items, feature_names
from lapweave.numerics.arrays import Array, Features, Labels, as_features

THUMBNAILS = 10
THUMBNAIL_SIZE = 96


def describe(
    items: Items, spec: dict[str, Any], data: Path, like: Items | None = None
) -> tuple[Features | None, dict[str, slice]]:
    """The features, and the columns of each view. Images take the brightness scale of `like`."""
    named = feature_names(spec)
    X, views = items.content, items.views
    if items.kind == "nodes":
        return None, {}
    if items.kind == "images":
        X, views = _side_by_side(_images(items, like or items, spec, data))
    elif "base" in spec and named not in (
        [],
        [{"rows": "pixels", "meshes": "d2", "windows": "sensors"}[items.kind]],
    ):
        raise InputError(f"{spec['base']} holds no image files, so `features` cannot be {named}")
    elif items.kind == "meshes":
        from lapweave.data.features import d2

        X = d2.describe(items.content)
    elif items.kind == "windows":
        from lapweave.data.features import sensors

        X, width = sensors.describe(items.content), sensors.PER_CHANNEL
        views = {name: slice(v.start * width, v.stop * width) for name, v in views.items()}
    if isinstance(spec.get("views"), list):
        for name in set(spec["views"]) - views.keys():
            raise InputError(unknown("view", name, views))
        X, views = _side_by_side({name: X[:, views[name]] for name in spec["views"]})
    return as_features(X), views


def _images(items: Items, like: Items, spec: dict[str, Any], data: Path) -> dict[str, Array]:
    from lapweave.data.features import cnn, pixels
    from lapweave.data.features.images import ImageReader

    reader = ImageReader((like if like.kind == "images" else items).content)
    return {
        name: pixels.describe(items.content, reader, spec.get("size", 32))
        if name == "pixels"
        else cnn.describe(items.content, reader, model=name, cache=data / "activations")
        for name in feature_names(spec) or ["pixels"]
    }


def _side_by_side(parts: dict[str, Array]) -> tuple[Array, dict[str, slice]]:
    ends = np.cumsum([0, *(part.shape[1] for part in parts.values())]).tolist()
    views = {name: slice(*ends[i : i + 2]) for i, name in enumerate(parts)}
    return np.hstack(list(parts.values())), views


def thumbnails(items: Items, y: Labels) -> Array | None:
    """A picture of the first item in each of the first few classes."""
    rows = np.unique(y, return_index=True)[1][int(y.min() < 0) :][:THUMBNAILS]
    if not len(rows):
        return None
    if items.image_shape:
        return items.content[rows].reshape(-1, *items.image_shape)
    if items.kind == "images":
        from lapweave.data.features import pixels
        from lapweave.data.features.images import ImageReader

        files = [items.content[row] for row in rows]
        pictures = pixels.describe(files, ImageReader(files), THUMBNAIL_SIZE)
        return pictures.reshape(-1, THUMBNAIL_SIZE, THUMBNAIL_SIZE)
    if items.kind == "meshes":
        from lapweave.data.features.meshes import silhouette

        return np.array([silhouette(items.content[row], THUMBNAIL_SIZE) for row in rows])
    return None

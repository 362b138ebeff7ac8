"""Datasets: the catalog's, and users' own."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lapweave.data.dataset import Dataset


def load(name: str | None = None, **keys: Any) -> "Dataset":
    """Load a catalog dataset, or your own, with the keys that a config's `datasets:` takes."""
    from lapweave.data.loading import load_dataset
    from lapweave.data.scaling import prepared
    from lapweave.data.spec import DatasetSpec

    spec = DatasetSpec(base=name, **keys).model_dump(exclude_defaults=True)
    return prepared(load_dataset(spec), spec)

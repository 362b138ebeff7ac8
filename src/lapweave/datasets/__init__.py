"""Datasets: the catalog's, and users' own."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lapweave.datasets.dataset import Dataset


def load(name: str | None = None, **keys: Any) -> "Dataset":
    """Load a catalog dataset, or your own, with the keys that a config's `datasets:` takes."""
    from lapweave.datasets.loading import load_dataset
    from lapweave.datasets.scaling import prepared
    from lapweave.datasets.spec import DatasetSpec

    spec = DatasetSpec(base=name, **keys).model_dump(exclude_defaults=True)
    return prepared(load_dataset(spec), spec)

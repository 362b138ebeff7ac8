"""Graph-based semi-supervised learning."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Names are imported on first use, so that the command and the jobs start quickly.
_HOMES = {
    "nearest_neighbors": "estimators.functions",
    "build_matrix": "estimators.functions",
    "transduce": "estimators.functions",
    "TransductiveClassifier": "estimators.transductive",
    "ManifoldClassifier": "estimators.manifold",
    "AutoClassifier": "estimators.auto",
    "LabeledKFold": "estimators.splitter",
    "load_matrix": "pipeline.lookup",
    "load_predictions": "pipeline.lookup",
    "regularizer": "core.registry",
    "learner": "core.registry",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lapweave' has no attribute {name!r}")
    return getattr(import_module(f"lapweave.{_HOMES[name]}"), name)

"""Graph-based semi-supervised learning."""

from importlib import import_module
from typing import TYPE_CHECKING

from lapweave._utils.version import __version__ as __version__

# An editor reads these imports. A program gets each name on first use, so that it starts quickly.
if TYPE_CHECKING:
    from lapweave._utils.errors import InputError as InputError
    from lapweave._utils.errors import NotApplicable as NotApplicable
    from lapweave.core.fit import Fit as Fit
    from lapweave.core.registry import acquisition as acquisition
    from lapweave.core.registry import learner as learner
    from lapweave.core.registry import modifier as modifier
    from lapweave.core.registry import regularizer as regularizer
    from lapweave.data.dataset_plugins import dataset as dataset
    from lapweave.data.features.descriptor_plugins import descriptor as descriptor
    from lapweave.estimators.auto import AutoClassifier as AutoClassifier
    from lapweave.estimators.functions import build_matrix as build_matrix
    from lapweave.estimators.functions import nearest_neighbors as nearest_neighbors
    from lapweave.estimators.functions import transduce as transduce
    from lapweave.estimators.loading import load_model as load_model
    from lapweave.estimators.manifold import ManifoldClassifier as ManifoldClassifier
    from lapweave.estimators.splitter import LabeledKFold as LabeledKFold
    from lapweave.estimators.suggestions import suggest as suggest
    from lapweave.estimators.transductive import TransductiveClassifier as TransductiveClassifier
    from lapweave.pipeline.lookup import load_matrix as load_matrix
    from lapweave.pipeline.lookup import load_predictions as load_predictions
    from lapweave.pipeline.lookup import load_questions as load_questions
    from lapweave.pipeline.lookup import load_scores as load_scores
    from lapweave.selection.metric_plugins import metric as metric
else:
    _MODULES = {
        "AutoClassifier": "estimators.auto",
        "TransductiveClassifier": "estimators.transductive",
        "ManifoldClassifier": "estimators.manifold",
        "load_model": "estimators.loading",
        "suggest": "estimators.suggestions",
        "LabeledKFold": "estimators.splitter",
        **dict.fromkeys(["nearest_neighbors", "build_matrix", "transduce"], "estimators.functions"),
        **dict.fromkeys(["load_matrix", "load_predictions"], "pipeline.lookup"),
        **dict.fromkeys(["load_scores", "load_questions"], "pipeline.lookup"),
        **dict.fromkeys(["regularizer", "modifier", "learner", "acquisition"], "core.registry"),
        "metric": "selection.metric_plugins",
        "dataset": "data.dataset_plugins",
        "descriptor": "data.features.descriptor_plugins",
        "Fit": "core.fit",
        **dict.fromkeys(["InputError", "NotApplicable"], "_utils.errors"),
    }
    __all__ = list(_MODULES)

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module 'lapweave' has no attribute {name!r}")
        return getattr(import_module(f"lapweave.{_MODULES[name]}"), name)

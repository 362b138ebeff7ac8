"""All that a saved model may hold, under names that stay the same when code moves.

A file holds only the names, so it cannot have anything else imported or called. To add a class or a
function, give it a name here. To change a class's fields or their meaning, raise `VERSION`, and
convert the older files' fields where `trees.rebuilt` reads them.

A class that passes its arrays to compiled code must check their shapes and indices first, since a
file can hold any; see `bounds.py`.
"""

from pkgutil import resolve_name
from typing import Any

VERSION = 1

# Dataclasses, which are saved field by field.
CLASSES = {
    "chain": "numerics.transforms:Chain",
    "shift": "numerics.transforms:Shift",
    "stretch": "numerics.transforms:Stretch",
    "linear map": "numerics.transforms:Linear",
    "neighbor mean": "core.fit:NeighborMean",
    "kernel": "methods.learners._kernel_coordinates:Similarity",
    "kernel expansion": "methods.learners._kernel_coordinates:Expansion",
    "smoothed regression": "methods.learners.smooth_logistic:_NewRows",
    "softmax regression": "methods.learners.smooth_logistic:_Classifier",
    "spectrum": "methods.learners._auto.spectrum:Spectrum",
    "blend": "methods.learners._auto.blend:Probabilities",
    "trees": "numerics.trees:Trees",
    "class weights": "estimators.probabilities:Reweighting",
    "novelty": "estimators.novelty:Novelty",
    "novelty scale": "estimators.novelty:Scale",
    "overview projection": "estimators.neighborhoods:Projection",
    "label distance": "selection.geometry:LabelDistance",
    "featurizer": "data.featurizer:Featurizer",
    "column encoder": "data.columns.encoding:ColumnEncoder",
    "column": "data.columns.column:Column",
    "filled column": "data.columns.steps:Filled",
    "number column": "data.columns.steps:Number",
    "category column": "data.columns.steps:Category",
    "boolean column": "data.columns.steps:Boolean",
    "date column": "data.columns.steps:Date",
    "tf-idf column": "data.columns.tfidf:Tfidf",
}
FUNCTIONS = {
    "dense": "numerics.arrays:dense",
    "unit length": "numerics.distances:unit_length",
    "signed root": "methods.learners._auto.views:signed_root",
}
ESTIMATORS = {
    "AutoClassifier": "estimators.auto:AutoClassifier",
    "TransductiveClassifier": "estimators.transductive:TransductiveClassifier",
    "ManifoldClassifier": "estimators.manifold:ManifoldClassifier",
}
# What an estimator keeps of its fit. Results for the fitted rows are left out, and so is
# `encoder_`, whose notes quote cells; the featurizer has the rest of it.
ATTRIBUTES = (
    *("classes_", "n_features_in_", "feature_names_in_", "landmarks_"),
    *("estimated_accuracy_", "accuracy_interval_", "estimated_recall_", "unseen_share_"),
    *("expected_gain_", "novelty_threshold_", "class_weight_", "weights_", "description_"),
    *("_featurizer", "_extend", "_margin", "_novelty"),
)


def name_of(definition: Any, table: dict[str, str]) -> str | None:
    """The name that the table gives to a class or a function, if any."""
    place = f"{definition.__module__}:{definition.__qualname__}"
    return next((name for name in table if f"lapweave.{table[name]}" == place), None)


def named(name: str, table: dict[str, str]) -> Any:
    """The class or function. Only now is it imported, so that a model loads just what it uses."""
    if name not in table:
        raise ValueError(f"it holds a {name!r}, which this version of lapweave does not know")
    return resolve_name(f"lapweave.{table[name]}")

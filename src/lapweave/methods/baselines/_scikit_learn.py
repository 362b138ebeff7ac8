"""Any scikit-learn classifier as a learner, by its import path."""

import inspect
from dataclasses import dataclass
from functools import cache
from pkgutil import resolve_name
from typing import Any

import numpy as np
from scipy import sparse

from lapweave._utils.errors import InputError
from lapweave.core.fit import Fit
from lapweave.core.graph import Graph
from lapweave.core.options import Notes
from lapweave.core.registry import Part
from lapweave.numerics.arrays import UNLABELED, Array, Features, Labels, one_hot

SEMI_SUPERVISED = ("sklearn.semi_supervised", "lapweave.")
TRIAL_ROWS = 200


@cache
def as_learner(path: str) -> Part:
    from sklearn.base import ClassifierMixin

    try:
        estimator: Any = resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"cannot import the method {path!r}: {error}") from None
    if ClassifierMixin not in getattr(estimator, "__mro__", ()):
        raise InputError(f"{path} is not a scikit-learn classifier")
    parameters = inspect.signature(estimator).parameters
    seeded = {"random_state": 0} if "random_state" in parameters else {}

    def fit(graph: Graph, y: Labels, **options: Any) -> Fit:
        try:
            every_row = _takes_unlabeled(estimator(**seeded | options), graph.X, y)
            rows = np.arange(len(y)) if every_row else np.flatnonzero(y >= 0)
            model = estimator(**seeded | options).fit(with_small_indices(graph.X[rows]), y[rows])
            scorer = Scorer(model, y.max() + 1)
            notes: Notes = {"fitted_on": "all rows" if every_row else "labeled rows"}
            if every_row and hasattr(model, "label_distributions_"):
                return Fit(np.nan_to_num(model.label_distributions_), scorer, notes)
            return Fit(scorer(graph.X), scorer, notes)
        except ValueError as error:  # scikit-learn's way of refusing options or data
            raise InputError(f"{type(error).__name__}: {error}") from error

    def has_probabilities(**options: Any) -> bool:
        return hasattr(estimator(**options), "predict_proba")

    options = [p.replace(kind=p.KEYWORD_ONLY, annotation=p.empty) for p in parameters.values()]
    fit.__signature__ = inspect.Signature(options)  # type: ignore[attr-defined]
    return Part(path, "learner", fit, __file__, gives_probabilities=has_probabilities)


def with_small_indices(X: Features) -> Features:
    """Trees and SVC refuse sparse rows with 64-bit indices, which this constructor narrows."""
    if isinstance(X, np.ndarray):
        return X
    return sparse.csr_matrix((X.data, X.indices, X.indptr), X.shape)


def _takes_unlabeled(model: Any, X: Features, y: Labels) -> bool:
    """Whether the estimator reads -1 as no label. No tag says so, but a trial fit shows it."""
    if any(base.__module__.startswith(SEMI_SUPERVISED) for base in type(model).__mro__):
        return True
    if type(model).__module__.startswith("sklearn.") or (y >= 0).all():
        return False
    rows = np.concatenate([np.flatnonzero(y == label)[:TRIAL_ROWS] for label in np.unique(y)])
    try:
        model.fit(X[rows], y[rows])
    except ValueError:
        return False
    found = model.classes_ if hasattr(model, "classes_") else model.predict(X[rows])
    return UNLABELED not in found


@dataclass(frozen=True)
class Scorer:
    model: Any
    classes: int

    def __call__(self, X: Features) -> Array:
        X = with_small_indices(X)
        predicted = one_hot(self.model.predict(X), self.classes)
        if hasattr(self.model, "predict_proba"):
            scores = np.nan_to_num(self.model.predict_proba(X))
        elif hasattr(self.model, "decision_function"):
            scores = self.model.decision_function(X)
            scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        else:
            return predicted
        # A model's scores can disagree with its own predictions, as SVC's do; those decide.
        best = np.nextafter(scores.max(axis=1, keepdims=True), np.inf)
        return np.where(predicted > 0, best, scores)

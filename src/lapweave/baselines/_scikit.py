"""Any scikit-learn classifier as a learner, by its import path."""

import inspect
from dataclasses import dataclass
from functools import cache
from pkgutil import resolve_name
from typing import Any

import numpy as np

from lapweave.arrays import Array, Features, Labels, one_hot
from lapweave.errors import InputError
from lapweave.fit import Fit
from lapweave.graph import Graph
from lapweave.registry import Part

SEES_UNLABELED = ("sklearn.semi_supervised", "lapweave.")


@cache
def adopt(path: str) -> Part:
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
        rows = slice(None) if estimator.__module__.startswith(SEES_UNLABELED) else y >= 0
        model = estimator(**seeded | options).fit(graph.X[rows], y[rows])
        scorer = Scorer(model, y.max() + 1)
        if hasattr(model, "label_distributions_"):
            return Fit(np.nan_to_num(model.label_distributions_), scorer)
        return Fit(scorer(graph.X), scorer)

    options = [p.replace(kind=p.KEYWORD_ONLY, annotation=p.empty) for p in parameters.values()]
    fit.__signature__ = inspect.Signature(options)  # type: ignore[attr-defined]
    return Part(path, "learner", fit, source=__file__)


@dataclass(frozen=True)
class Scorer:
    model: Any
    classes: int

    def __call__(self, X: Features) -> Array:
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

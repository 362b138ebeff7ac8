"""What the estimators share: scikit-learn's conventions, around the pipeline's own functions."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from lapweave._utils.errors import InputError
from lapweave.core.fit import Fit
from lapweave.core.labels import as_labels, encoded, is_labeled
from lapweave.core.method import Method
from lapweave.core.option_checks import checked
from lapweave.core.options import Options
from lapweave.core.unreached import everywhere
from lapweave.estimators.functions import as_points
from lapweave.estimators.subgraph import squared
from lapweave.numerics.arrays import Array, as_features


class GraphClassifier(ClassifierMixin, BaseEstimator):
    def _method(self) -> tuple[str, Options]:
        raise NotImplementedError

    def _keep(self, fit: Fit) -> None:
        """Copy what a subclass reports from the fit."""

    def fit(self, X: Any, y: Any, graph: Any = None) -> Self:
        """Learn from all rows; -1, None or NaN in `y` marks a row as unlabeled.

        `graph` is an n by n matrix of edge weights to use in place of a neighbor search. With it, X
        may be None. In cross-validation it is cut to each fold's rows.
        """
        if y is None:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        name, options = self._method()
        method = Method.named(name)
        X = None if X is None and graph is not None else self._validated(X, reset=True)
        points = as_points(X, squared(graph), method)
        y = as_labels(y)
        if len(y) != len(points):
            raise InputError(
                f"inconsistent numbers of samples: {len(points)} rows, {len(y)} labels"
            )
        self.classes_, codes = encoded(y)

        (fit,) = method.fit(points, codes[None], checked(options, method.options))
        self._keep(fit)
        self.unreached_, self._extend = everywhere(fit, points, codes), fit.extend
        self.scores_ = fit.scores
        self.transduction_ = self.classes_[np.where(codes >= 0, codes, fit.scores.argmax(axis=1))]
        return self

    def _validated(self, X: Any, reset: bool) -> Any:
        if hasattr(X, "columns") and hasattr(X, "select_dtypes"):
            for name in X.select_dtypes(["object", "string"]).columns:
                text = X[name][X[name].notna() & pd.to_numeric(X[name], errors="coerce").isna()]
                for row, value in text.items():
                    raise InputError(f"row {row!r}, column {name!r}: {value!r} is not a number")
        # A copy, since the fit keeps the rows. Our own check of finite values names the cell.
        return validate_data(
            self,
            X,
            reset=reset,
            accept_sparse="csr",
            dtype=float,
            ensure_all_finite=False,
            copy=reset,
        )

    def _scores(self, X: Any) -> Array:
        check_is_fitted(self)
        if self._extend is None:
            raise InputError("a fit to a graph alone cannot place new rows; use `transduction_`")
        return self._extend(as_features(self._validated(X, reset=False)))

    def decision_function(self, X: Any) -> Array:
        """A score per class; for two classes, the second's less the first's."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict(self, X: Any) -> Array:
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy on the labeled rows only."""
        y = as_labels(y)
        if not (labeled := is_labeled(y)).any():
            raise InputError("no row is labeled, so none can be scored")
        weights = None if sample_weight is None else np.asarray(sample_weight)[labeled]
        return float(np.average(self.predict(X)[labeled] == y[labeled], weights=weights))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

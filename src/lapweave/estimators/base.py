"""The base class of the estimators, which wraps a method in scikit-learn's conventions."""

import os
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d

from lapweave._utils.errors import InputError
from lapweave._utils.files import replacing
from lapweave.core.fit import Fit, fill_unreached_rows
from lapweave.core.labels import MINUS_ONE, encode_labels, is_labeled
from lapweave.core.method import Method
from lapweave.core.option_checks import checked
from lapweave.core.options import Options
from lapweave.core.points import Points
from lapweave.core.query import DEFAULT_ACQUISITION, ask
from lapweave.data.featurizer import Featurizer
from lapweave.estimators.answers import Answers
from lapweave.estimators.featurizers import features_by, featurizer_of
from lapweave.estimators.functions import MatrixLike, as_points
from lapweave.estimators.inputs import FrameEncoder, features_of, require_label_for_each
from lapweave.estimators.saving.container import require_replaceable
from lapweave.estimators.saving.states import write_model
from lapweave.estimators.subgraph import square_subgraph
from lapweave.numerics.arrays import Array, Features, Labels, as_features
from lapweave.numerics.margins import margin_probabilities, typical_margin


def as_labels(y: ArrayLike) -> Array:
    # NumPy would turn the list ["a", -1, nan] into text; a series keeps each value's type.
    if isinstance(y, list | tuple) and np.ndim(y) == 1:
        y = pd.Series(y)
    if isinstance(y, pd.Series):
        return y.to_numpy() if isinstance(y.dtype, np.dtype) else y.to_numpy(object)
    if np.isscalar(y) or isinstance(y, dict):  # such as a column's name, or the n of `suggest`
        raise InputError(f"y must have a label or a blank for each row, and is {y!r:.40}")
    return column_or_1d(y, warn=True)


def number_classes(y: Array) -> tuple[Labels, list[Any]]:
    labels = y.astype(object)
    labels[~is_labeled(y)] = None
    return encode_labels(labels.tolist(), key=None)


def encode_classes(y: Array) -> tuple[Labels, Array]:
    """Each row's class number, and two or more classes in the order that scikit-learn expects."""
    codes, names = number_classes(y)
    if not names:
        raise InputError("no row is labeled: -1, None, NaN and blank all mean unlabeled")
    numbers_as_objects = y.dtype == object and not isinstance(names[0], str)
    classes = np.array(names, None if numbers_as_objects else y.dtype)
    if classes.dtype.kind == "f" and not all(map(float.is_integer, map(float, classes))):
        raise InputError("Unknown label type: continuous. Labels must be classes, not measurements")
    if len(names) == 1:
        has_minus_one = np.isin(y.astype(str), MINUS_ONE).any()
        hint = ". Here -1 means unlabeled; if it is a class, rename it" if has_minus_one else ""
        raise InputError(f"the labels have only one class, {names[0]!r}, and two are needed{hint}")
    return codes.astype(np.intp), classes


def _without_gaps(X: Features) -> Features:
    """As in scikit-learn, an array holds finished features. Only a table has cells to fill."""
    if isinstance(X, np.ndarray) and np.isnan(X.min()):
        row, column = np.argwhere(np.isnan(X))[0]
        raise InputError(
            f"the feature at row {row}, column {column} (from 0) is NaN; "
            "to have gaps filled, fit on pandas.DataFrame(X)"
        )
    return X


class GraphClassifier(ClassifierMixin, BaseEstimator):
    encoder_: FrameEncoder | None
    _featurizer: Featurizer  # for new rows that come from a file

    def _method(self) -> tuple[str, Options]:
        """The name and options of the method that this estimator runs."""
        raise NotImplementedError

    def _reusing(self, points: Points) -> Points:
        """These points, or equal ones from an earlier fit, with the work that is cached on them."""
        return points

    def _read(self, X: Any, graph: Any, method: Method | None, y: Array | None) -> Points:
        """The rows to fit, which must be as many as the labels."""
        has_label = None if y is None else is_labeled(y)
        if isinstance(X, Points):  # from `lapweave predict`, which reuses their neighbor search
            points = self._reusing(X)
        else:
            if X is not None or graph is None:
                X = _without_gaps(features_of(self, X, fit=True, is_labeled=has_label))
            points = self._reusing(as_points(X, square_subgraph(graph), method))
        require_label_for_each(len(points), has_label)
        return points

    def _keep(self, fit: Fit, points: Points, y: Labels) -> None:
        """Set the fitted attributes that only a subclass has. It may adjust the fit's scores."""

    def fit(
        self, X: MatrixLike | Points | None, y: ArrayLike, graph: MatrixLike | None = None
    ) -> Self:
        """Learn from the labeled and the unlabeled rows together.

        Parameters
        ----------
        X : array-like, data frame or sparse matrix of shape (n_samples, n_features), or None
            The features. They may be None if `graph` is given.
        y : array-like of shape (n_samples,)
            Labels of any one type. -1, None, NaN or a blank marks a row as unlabeled.
        graph : array-like or sparse matrix of shape (n_samples, n_samples), default=None
            Non-negative edge weights to use in place of a neighbor search. In cross-validation,
            each fold uses the subgraph of its training rows.

        Returns
        -------
        self
            The fitted estimator.

        Examples
        --------
        >>> from lapweave import TransductiveClassifier
        >>> path = [[0, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, 0]]
        >>> model = TransductiveClassifier().fit(None, ["a", None, None, "b"], graph=path)
        >>> model.transduction_.tolist()
        ['a', 'a', 'b', 'b']
        """
        if y is None:  # scikit-learn's checks look for these words
            raise InputError("fit requires y to be passed, but the target y is None")
        name, options = self._method()
        method = Method.named(name)
        y = as_labels(y)
        points = self._read(X, graph, method, y)
        codes, self.classes_ = encode_classes(y)

        (fit,) = method.fit(points, codes[None], checked(options, method.options))
        self.unreached_ = fill_unreached_rows(fit, points.features, codes)
        self._fitted_to = points.features, points.edges, codes, fit.scores
        self._keep(fit, points, codes)
        self._extend = fit.extend
        width = 0 if points.features is None else points.features.shape[1]
        self._featurizer = featurizer_of(self, width)
        self.scores_ = fit.scores
        self._margin = typical_margin(fit.scores, codes)
        self.transduction_ = self.classes_[np.where(codes >= 0, codes, fit.scores.argmax(axis=1))]
        return self

    def suggest(self, n: int = 10, *, acquisition: str = DEFAULT_ACQUISITION) -> Array:
        """Choose the fitted rows to label next.

        A model from `load_model` cannot, since its file holds only what new rows need.

        Parameters
        ----------
        n : int, default=10
            How many. If fewer rows are unlabeled, all of those are returned.
        acquisition : str, default="default"
            The rule that chooses: any that `lapweave list` shows.

        Returns
        -------
        ndarray of int, of shape (n,)
            The positions of unlabeled rows, the most useful first.

        Examples
        --------
        >>> from lapweave import TransductiveClassifier
        >>> X = [[0], [1], [2], [3], [4]]
        >>> model = TransductiveClassifier(k=2).fit(X, [0, -1, -1, -1, 1])
        >>> model.suggest(1).tolist()
        [2]
        """
        check_is_fitted(self)
        if not hasattr(self, "_fitted_to"):
            raise InputError(
                "a loaded model no longer has its unlabeled rows; use `lapweave.suggest(X, y)`"
            )
        features, edges, codes, scores = self._fitted_to
        points = getattr(self, "_points", None) or Points(features, edges)
        return ask(acquisition, points, codes, Fit(scores), n)

    def _require_features(self) -> None:
        check_is_fitted(self)
        if self._extend is None:
            raise InputError(
                "a model fitted without features cannot predict new rows; use `transduction_`"
            )

    def _new_features(self, X: MatrixLike) -> Features:
        self._require_features()
        if not hasattr(self, "n_features_in_"):  # `lapweave predict` fitted it, on a file
            return features_by(self._featurizer, X)
        return as_features(_without_gaps(features_of(self, X, fit=False)))

    def _answers(self, features: Features) -> Answers:
        """For new rows that are encoded already."""
        assert self._extend is not None
        P = self._probabilities(self._extend(features))
        return Answers(P, P)

    def _scores(self, X: MatrixLike) -> Array:
        features = self._new_features(X)
        assert self._extend is not None
        return self._extend(features)

    def _probabilities(self, scores: Array) -> Array:
        return margin_probabilities(scores, self._margin)

    def predict_proba(self, X: MatrixLike) -> Array:
        """Return class probabilities for new rows.

        Those of `AutoClassifier` are calibrated on held-out labels. The other estimators only
        rescale their scores, so that a row with the typical margin is about 80% sure.

        Parameters
        ----------
        X : array-like, data frame or sparse matrix of shape (n_new, n_features)

        Returns
        -------
        ndarray of shape (n_new, n_classes)
            The columns follow `classes_`. Each row sums to 1, and is largest for the class that
            `predict` gives.

        Examples
        --------
        >>> from lapweave import TransductiveClassifier
        >>> model = TransductiveClassifier(k=1).fit([[0], [1], [8], [9]], [0, -1, -1, 1])
        >>> model.predict_proba([[1], [8]]).round(2).tolist()
        [[0.8, 0.2], [0.2, 0.8]]
        """
        return self._probabilities(self._scores(X))

    def decision_function(self, X: MatrixLike) -> Array:
        """Score new rows for each class.

        Parameters
        ----------
        X : array-like, data frame or sparse matrix of shape (n_new, n_features)

        Returns
        -------
        ndarray of shape (n_new, n_classes), or (n_new,) for two classes
            Higher means more likely. For two classes, the second's score minus the first's.

        Examples
        --------
        >>> from lapweave import TransductiveClassifier
        >>> model = TransductiveClassifier(k=1).fit([[0], [1], [8], [9]], [0, -1, -1, 1])
        >>> model.decision_function([[1], [8]]).round(2).tolist()
        [-1.0, 1.0]
        """
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict(self, X: MatrixLike) -> Array:
        """Classify new rows. The labels of the fitted rows are in `transduction_`.

        Parameters
        ----------
        X : array-like, data frame or sparse matrix of shape (n_new, n_features)

        Returns
        -------
        ndarray of shape (n_new,)
            One of `classes_` for each row.

        Examples
        --------
        >>> from lapweave import TransductiveClassifier
        >>> model = TransductiveClassifier(k=1).fit([[0], [1], [8], [9]], [0, -1, -1, 1])
        >>> model.predict([[2], [7]]).tolist()
        [0, 1]
        """
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy of `predict` on the rows that have a label.

        Parameters
        ----------
        X : array-like, data frame or sparse matrix of shape (n_new, n_features)
        y : array-like of shape (n_new,)
            The true labels. Unlabeled rows are ignored.
        sample_weight : array-like of shape (n_new,), default=None

        Returns
        -------
        float

        Examples
        --------
        >>> from lapweave import TransductiveClassifier
        >>> model = TransductiveClassifier(k=1).fit([[0], [1], [8], [9]], [0, -1, -1, 1])
        >>> model.score([[2], [5], [7]], [0, -1, 1])
        1.0
        """
        y = as_labels(y)
        if not (labeled := is_labeled(y)).any():
            raise InputError("no row is labeled, so none can be scored")
        weights = None if sample_weight is None else np.asarray(sample_weight)[labeled]
        return float(np.average(self.predict(X)[labeled] == y[labeled], weights=weights))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Save the fitted model, for `lapweave.load_model` and `lapweave apply`.

        The file holds the fitted rows' features, so guard it as you do the data.

        Parameters
        ----------
        path : str or path
            The file. It may replace an earlier model, but no other file.

        Examples
        --------
        >>> from lapweave import TransductiveClassifier, load_model
        >>> model = TransductiveClassifier(k=1).fit([[0], [1], [8], [9]], [0, -1, -1, 1])
        >>> model.save("model.lapweave")
        >>> load_model("model.lapweave").predict([[2], [7]]).tolist()
        [0, 1]
        """
        self._require_features()
        target = Path(path).resolve()  # `new/../a.csv` does not exist until `new` does
        require_replaceable(target)
        with replacing(target) as scratch:
            write_model(self, scratch)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

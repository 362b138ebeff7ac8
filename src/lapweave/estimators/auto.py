from dataclasses import dataclass
from typing import Any

import numpy as np

from lapweave.core.fit import Fit
from lapweave.core.options import Options
from lapweave.core.points import Points
from lapweave.estimators.answers import Answers
from lapweave.estimators.base import GraphClassifier
from lapweave.estimators.functions import MatrixLike
from lapweave.estimators.novelty import fit_novelty, novelty_threshold
from lapweave.estimators.probabilities import ClassWeight, Reweighting, class_weights
from lapweave.methods.learners._auto.model import AutoFit
from lapweave.numerics.arrays import Array, Features, Labels
from lapweave.numerics.transforms import Chain


@dataclass(eq=False, repr=False)  # scikit-learn compares by identity, and has its own repr
class AutoClassifier(GraphClassifier):
    """A classifier with nothing to tune, which gives calibrated probabilities.

    It fits graph methods, kernel machines and trees, weights them by how well they predict labels
    that were left out, and then lets the unlabeled rows correct the result.

    Parameters
    ----------
    exact : bool, default=False
        Use no approximation on large data, and raise an error if that cannot fit in memory.
    class_weight : "balanced" or dict, default=None
        Factors for the classes' probabilities, which favor a class in predictions. "balanced" makes
        each class count the same, however rare it is. A class that a dict leaves out has weight 1.
    columns : dict of str to str, default=None
        The kinds of a data frame's columns that would be misread, such as `{"zip": "category"}`.
    encoder : str, default=None
        For free text, a sentence encoder's name or folder, or "tfidf". None means the best that is
        installed.
    warm_start : bool, default=False
        Keep all that does not depend on the labels, and reuse it if the next `fit` gets the same
        rows and graph. The result is the same as without.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, sorted.
    transduction_ : ndarray of shape (n_samples,)
        The label of each fitted row. A given label is never changed.
    label_distributions_ : ndarray of shape (n_samples, n_classes)
        Each fitted row's probability for each class. Without `class_weight`, it is calibrated.
    held_out_distributions_ : ndarray of shape (n_labeled, n_classes)
        The same for the labeled rows, in order, each predicted without its own label.
    estimated_accuracy_ : float
        The accuracy on the unlabeled rows, judged by held-out labels, or NaN if they are too few.
    accuracy_interval_ : tuple of two floats
        A 90% interval for that accuracy. It is (0, 1) if the labels are too few.
    estimated_recall_ : ndarray of shape (n_classes,)
        The share of each class's held-out labels that are predicted right; NaN for a single label.
    unseen_share_ : float
        The estimated share of the unlabeled rows whose class has no label.
    expected_gain_ : float
        The accuracy that as many labels again would add, if `suggest` chose them. Stop labeling
        when that is not worth the work. It is NaN if the labels are too few.
    novelty_ : ndarray of shape (n_samples,)
        How unlike every labeled class each row is, from 0 to 1: the share of those classes' rows
        that would look more familiar. It is 0 for a labeled row.
    novelty_threshold_ : float
        The novelty from which a row counts as novel.
    class_weight_ : ndarray of shape (n_classes,)
        The factors that `class_weight` stands for.
    weights_ : dict of str to float
        The weight of each model in the blend, largest first.
    description_ : str
        What the predictions mainly rest on, in words.

    Examples
    --------
    >>> from lapweave import AutoClassifier
    >>> X = [[0.0], [0.1], [0.2], [5.0], [5.1], [5.2]]
    >>> model = AutoClassifier().fit(X, ["a", None, None, None, None, "b"])
    >>> model.transduction_.tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
    >>> model.predict([[4.9]]).tolist()
    ['b']
    """

    exact: bool = False
    class_weight: ClassWeight = None
    columns: dict[Any, str] | None = None
    encoder: str | None = None
    warm_start: bool = False

    def _reusing(self, points: Points) -> Points:
        earlier = self.__dict__.pop("_points", None)
        if self.warm_start:
            self._points = points = earlier if earlier and earlier.equals(points) else points
        return points

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "_points"}

    def _method(self) -> tuple[str, Options]:
        return "auto", {"exact": self.exact}

    def _keep(self, fit: Fit, points: Points, y: Labels) -> None:
        assert isinstance(fit, AutoFit)
        P, held_out = fit.scores, fit.held_out
        self.weights_ = fit.weights
        self.description_ = str(fit.notes["chosen"])
        self.class_weight_ = class_weights(self.class_weight, self.classes_, P, y)

        estimate = fit.estimate
        if self.class_weight is not None or self.unreached_.any():  # either changes predictions
            estimate = fit.estimate_with(self.class_weight_)
        self.estimated_accuracy_ = estimate.accuracy
        self.accuracy_interval_ = estimate.interval
        self.estimated_recall_ = estimate.recall
        self.unseen_share_ = estimate.unseen
        self.expected_gain_ = estimate.gain

        self.novelty_, self._novelty = fit_novelty(points, y, P, held_out)
        self.novelty_threshold_ = novelty_threshold(self.novelty_[y < 0])

        if self.class_weight is not None:
            reweighted = Reweighting(self.class_weight_)
            fit.scores, held_out = reweighted(P), reweighted(held_out)
            fit.extend = fit.extend and Chain((fit.extend, reweighted))
        self.label_distributions_ = fit.scores
        self.held_out_distributions_ = held_out

    def _probabilities(self, scores: Array) -> Array:
        return scores

    def _answers(self, features: Features) -> Answers:
        assert self._extend is not None and self._novelty is not None
        P = self._extend(features)
        unweighted = self.unweighted(P)
        return Answers(P, unweighted, self._novelty(features, unweighted), self.novelty_threshold_)

    def unweighted(self, probabilities: Array) -> Array:
        """Take `class_weight` out of this model's probabilities, which makes them calibrated again.

        Parameters
        ----------
        probabilities : ndarray of shape (n, n_classes)
            Such as `label_distributions_`, or the result of `predict_proba`.

        Returns
        -------
        ndarray of shape (n, n_classes)

        Examples
        --------
        >>> from lapweave import AutoClassifier
        >>> model = AutoClassifier(class_weight={1: 3}).fit([[0], [1], [8], [9]], [0, -1, -1, 1])
        >>> model.unweighted([[0.25, 0.75]]).tolist()
        [[0.5, 0.5]]
        """
        return Reweighting(1 / self.class_weight_)(np.asarray(probabilities))

    def novelty(self, X: MatrixLike) -> Array:
        """Say how unlike every labeled class new rows are, on the scale of `novelty_`.

        Parameters
        ----------
        X : array-like, data frame or sparse matrix of shape (n_new, n_features)

        Returns
        -------
        ndarray of shape (n_new,)
            From 0 to 1. A row counts as novel from `novelty_threshold_` on.

        Examples
        --------
        >>> from lapweave import AutoClassifier
        >>> X = [[x / 10 + 5 * (x % 2)] for x in range(20)]
        >>> model = AutoClassifier().fit(X, [0, 1, -1, -1] * 5)
        >>> (model.novelty([[0.5], [90.0]]) >= model.novelty_threshold_).tolist()
        [False, True]
        """
        novelty = self._answers(self._new_features(X)).novelty
        assert novelty is not None
        return novelty

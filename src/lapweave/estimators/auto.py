from lapweave.core.fit import Fit
from lapweave.core.options import Options
from lapweave.estimators.base import GraphClassifier
from lapweave.estimators.functions import MatrixLike
from lapweave.methods.learners._auto.model import AutoFit
from lapweave.numerics.arrays import Array


class AutoClassifier(GraphClassifier):
    """A classifier with nothing to tune, which gives calibrated probabilities.

    It fits models with several graphs, kernels and feature scalings, and weights them by how well
    they predict labels that were left out.

    Parameters
    ----------
    exact : bool, default=False
        Use no approximation on large data, and raise an error if that cannot fit in memory.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, sorted.
    transduction_ : ndarray of shape (n_samples,)
        The label of each fitted row. A given label is never changed.
    label_distributions_ : ndarray of shape (n_samples, n_classes)
        Each fitted row's calibrated probability for each class.
    held_out_distributions_ : ndarray of shape (n_labeled, n_classes)
        The same for the labeled rows, in order, each predicted without its own label.
    estimated_accuracy_ : float
        The cross-validated accuracy on the labeled rows, or NaN if they are too few.
    weights_ : dict of str to float
        The weight of each model in the blend, largest first.
    description_ : str
        The main models and their weights, in words.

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

    def __init__(self, exact: bool = False) -> None:
        self.exact = exact

    def _method(self) -> tuple[str, Options]:
        return "auto", {"exact": self.exact}

    def _keep(self, fit: Fit) -> None:
        assert isinstance(fit, AutoFit)
        self.label_distributions_ = fit.scores
        self.held_out_distributions_ = fit.held_out
        self.weights_ = fit.weights
        self.description_ = str(fit.notes["chosen"])
        self.estimated_accuracy_ = fit.estimated_accuracy

    def predict_proba(self, X: MatrixLike) -> Array:
        """Return calibrated class probabilities for new rows.

        Parameters
        ----------
        X : array-like, data frame or sparse matrix of shape (n_new, n_features)

        Returns
        -------
        ndarray of shape (n_new, n_classes)
            The columns follow `classes_`, and each row sums to 1.

        Examples
        --------
        >>> from lapweave import AutoClassifier
        >>> model = AutoClassifier().fit([[0], [1], [8], [9]], [0, -1, -1, 1])
        >>> (model.predict_proba([[0.5]]) > 0.5).tolist()
        [[True, False]]
        """
        return self._scores(X)

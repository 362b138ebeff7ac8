from typing import Any

from lapweave.core.fit import Fit
from lapweave.core.options import Options
from lapweave.estimators.base import GraphClassifier
from lapweave.methods.learners._auto.model import AutoFit
from lapweave.numerics.arrays import Array


class AutoClassifier(GraphClassifier):
    """Weigh a portfolio of graphs, kernels and feature scalings by leave-one-out. Nothing to tune.

    Parameters
    ----------
    exact : bool
        On large data, use no approximation, or refuse if that cannot fit in memory.

    Attributes
    ----------
    transduction_ : each fitted row's label; given labels are returned as given.
    label_distributions_ : each fitted row's calibrated probability for each of `classes_`.
    estimated_accuracy_ : from labels that the weights were not chosen on; NaN with too few.
    weights_ : what it chose, by name.
    """

    def __init__(self, exact: bool = False) -> None:
        self.exact = exact

    def _method(self) -> tuple[str, Options]:
        return "auto", {"exact": self.exact}

    def _keep(self, fit: Fit) -> None:
        assert isinstance(fit, AutoFit)
        self.label_distributions_, self.weights_ = fit.scores, fit.weights
        self.estimated_accuracy_ = fit.estimated_accuracy

    def predict_proba(self, X: Any) -> Array:
        return self._scores(X)
